package starter

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
)

// What runs leave beside a spec. The rest of .argate, such as a ledger, may be committed.
const (
	historyFolder    = history.UsualFolder
	judgeCacheFolder = ".argate/judge-cache"
)

// ignoreRuns adds to dir's .gitignore the lines that it lacks.
func (c *Changes) ignoreRuns(ctx context.Context, dir string) error {
	path := filepath.Join(dir, ".gitignore")
	isNew := files.IsMissing(path)
	text, err := os.ReadFile(path)
	if err != nil && !isNew {
		return files.Problem(path, 0, err)
	}
	has := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		has[strings.Trim(strings.TrimSpace(line), "/")] = true
	}
	var added []byte
	for _, line := range ignoreLines(ctx, dir, has[".argate"]) {
		if !has[strings.Trim(line, "/")] {
			added = append(added, line+"\n"...)
		}
	}
	if isNew || len(added) == 0 {
		return c.create(path, added)
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		added = append([]byte("\n"), added...)
	}
	if err := files.Append(path, added); err != nil {
		return err
	}
	c.Extended = append(c.Extended, path)
	return nil
}

func ignoreLines(ctx context.Context, dir string, ignoresAllRuns bool) (lines []string) {
	if !ignoresAllRuns {
		lines = []string{historyFolder + "/", judgeCacheFolder + "/"}
	}
	// An acceptance works only once it is committed, and a pattern such as argate* would hide it.
	if hidden, _ := git.Ask(ctx, dir, "check-ignore", "argate.accepted/a.yaml",
		"argate.accepted/a.json"); hidden != "" {
		lines = append(lines, "!*.accepted/", "!*.accepted/*")
	}
	return lines
}
