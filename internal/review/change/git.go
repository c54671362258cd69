package change

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/git"
)

// A repository runs git in one folder, in a way that alters nothing there.
type repository struct {
	dir string
	env []string
}

// overrides turn off the settings by which git would write to the repository,
// run a hook, overlook an edit or refuse a file.
var overrides = []string{
	"core.fsmonitor=false", "core.hooksPath=" + os.DevNull, "core.ignoreStat=false", "core.safecrlf=false",
	"core.splitIndex=false", "core.untrackedCache=false", "index.sparse=false",
}

// unset lists variables that would point git at another repository, as they do
// inside a hook, or would reshape its output.
var unset = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS"}

func (g repository) runner() git.Runner {
	options := []string{"--no-replace-objects", "--no-optional-locks"}
	for _, setting := range overrides {
		options = append(options, "-c", setting)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(unset, name)
	})
	return git.Runner{Dir: g.dir, Env: slices.Concat(inherited, g.env, []string{"LC_ALL=C"}), Options: options}
}

// run returns what git prints, even when it fails.
func (g repository) run(ctx context.Context, input string, args ...string) (string, error) {
	return g.runner().Output(ctx, strings.NewReader(input), args...)
}

// ask returns the line that git prints, or "" when its answer is no.
func (g repository) ask(ctx context.Context, args ...string) (string, error) {
	output, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), exceptNo(err)
}

// exceptNo drops exit status 1, which git uses for an answer and not a failure.
func exceptNo(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil
	}
	return err
}

// splitNUL returns the fields of output that was asked for with -z.
func splitNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
