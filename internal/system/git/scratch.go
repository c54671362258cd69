package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const (
	// ScratchRemote is what a [Scratch] calls its one remote.
	ScratchRemote = "argate-scratch"
	// longestCommand keeps a remote that only trickles from holding a job for hours.
	longestCommand = 10 * time.Minute
	longestSilence = 30 * time.Second
)

var (
	// transportKey matches the settings that say how to reach a remote, and as whom.
	transportKey = lazyregexp.New(`^(http|credential|url|ssh|protocol|safe)\.|^core\.(sshcommand|gitproxy|askpass)$`)
	// checkoutVariable matches what would lead git back to the checkout, as in a hook.
	checkoutVariable = lazyregexp.New(`^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|` +
		`ALTERNATE_OBJECT_DIRECTORIES|` +
		`SHALLOW_FILE|GRAFT_FILE|NAMESPACE|QUARANTINE_PATH|CONFIG|CONFIG_COUNT)=`)

	remoteKeys = []string{"url", "pushurl", "proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs"}
	overrides  = []setting{
		{"core.fsync", "none"}, // The repository does not outlive the command.
		{"core.hooksPath", os.DevNull},
		{"credential.interactive", "false"},
		{"fastimport.unpackLimit", "0"}, // A push reuses a pack as it is.
		{"fetch.recurseSubmodules", "false"},
		{"fetch.unpackLimit", "1"},
		{"gc.auto", "0"},
		// These end git's HTTP helper, which outlives a git that was stopped for silence.
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "60"},
		{"maintenance.auto", "false"},
		{"push.gpgSign", "false"},
		{"push.recurseSubmodules", "no"},
	}
)

// A Scratch is a temporary bare repository that reaches a remote as a checkout
// would, with its settings and credentials. The checkout is only ever read.
type Scratch struct {
	root, dir string
	env       []string
	// patience is how long a remote may show no progress.
	patience  time.Duration
	onMessage func()
}

type setting struct{ key, value string }

// NewScratch borrows from the checkout at root. Remote is the name of one of its
// remotes, a URL or a path. The caller must call [Scratch.Close].
func NewScratch(ctx context.Context, root, remote string) (*Scratch, error) {
	listed, err := Ask(ctx, root, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	theirs := parseSettings(listed)
	address, err := remoteSettings(theirs, remote)
	if err != nil {
		return nil, err
	}
	dir, err := files.TempDir("git")
	if err != nil {
		return nil, err
	}
	s := &Scratch{root: root, dir: dir, env: scratchEnvironment(dir), patience: longestSilence}
	if err := s.setUp(ctx, theirs, address); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close deletes the repository.
func (s *Scratch) Close() {
	_ = os.RemoveAll(s.dir) // The system clears its temporary folder in the end.
}

func scratchEnvironment(dir string) []string {
	env := slices.DeleteFunc(os.Environ(), checkoutVariable.MatchString)
	// With this, ssh asks a program and not the terminal. The program refuses, unless the user has set one.
	env = append([]string{"SSH_ASKPASS=false"}, env...)
	return append(env, "GIT_DIR="+dir, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
		"SSH_ASKPASS_REQUIRE=force")
}

// setUp passes settings in the environment, so that no credential is written to
// disk or shown in the list of processes.
func (s *Scratch) setUp(ctx context.Context, theirs, address []setting) error {
	format, err := Ask(ctx, s.root, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	if _, err := s.Output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	listed, err := s.Output(ctx, "config", "--list", "-z")
	if err != nil {
		return err
	}
	// The user's settings apply here already, and a header that is sent twice is refused.
	for _, own := range parseSettings(listed) {
		if i := slices.Index(theirs, own); i >= 0 {
			theirs = slices.Delete(theirs, i, i+1)
		}
	}
	theirs = slices.DeleteFunc(theirs, func(one setting) bool { return !transportKey.MatchString(one.key) })
	all := slices.Concat(theirs, address, overrides)
	for i, one := range all {
		s.env = append(s.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, one.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, one.value))
	}
	s.env = append(s.env, fmt.Sprint("GIT_CONFIG_COUNT=", len(all)))
	return nil
}

// Fetch takes the latest commit of a refspec, and none before it.
func (s *Scratch) Fetch(ctx context.Context, refspec string) error {
	return s.fetch(ctx, refspec, "--depth=1")
}

func (s *Scratch) fetch(ctx context.Context, refspec string, flags ...string) error {
	args := append([]string{"fetch", "--progress", "--no-tags"}, flags...)
	if s.servesItself(ctx) { // Packing tightly is most of the work, and only pays over a network.
		args = append(args,
			"--upload-pack=git -c pack.window=0 -c pack.compression=0 -c uploadpack.allowFilter=true upload-pack")
	}
	_, err := s.Contact(ctx, append(args, ScratchRemote, refspec)...)
	return err
}

// servesItself reports whether the remote is a folder that this machine's own git reads.
func (s *Scratch) servesItself(ctx context.Context) bool {
	if _, err := s.Output(ctx, "config", "--get-regexp", `^remote\.`+ScratchRemote+`\.(uploadpack|vcs)$`); err == nil {
		return false
	}
	address, err := s.Output(ctx, "ls-remote", "--get-url", ScratchRemote) // This only applies insteadOf.
	return err == nil && isFolderAddress(address)
}

// isFolderAddress follows git, which takes a colon before the first slash to end a scheme or a host.
func isFolderAddress(address string) bool {
	start, _, _ := strings.Cut(address, "/")
	return strings.HasPrefix(address, "file://") || filepath.IsAbs(address) || !strings.Contains(start, ":")
}

func parseSettings(listed string) []setting {
	var settings []setting
	for entry := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{key, value})
	}
	return settings
}

// remoteSettings restates a remote as ScratchRemote, without its refspecs.
func remoteSettings(all []setting, remote string) ([]setting, error) {
	const prefix = "remote." + ScratchRemote + "."
	var settings []setting
	for _, one := range all {
		if key, ok := strings.CutPrefix(one.key, "remote."+remote+"."); ok && slices.Contains(remoteKeys, key) {
			settings = append(settings, setting{prefix + key, one.value})
		}
	}
	switch {
	case len(settings) > 0:
		return settings, nil
	case strings.ContainsAny(remote, `:/\`):
		return []setting{{prefix + "url", remote}}, nil
	}
	return nil, fmt.Errorf("the repository has no remote %s; add it with git remote add, "+
		"or give --remote another name or a URL", problem.Quote(remote))
}

// Output runs git and returns what it prints, trimmed.
func (s *Scratch) Output(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := s.Run(ctx, nil, &stdout, args...)
	return strings.TrimSpace(stdout.String()), err
}

// Contact is [Scratch.Output] for a command that talks to the remote, and gives up once
// git has printed nothing for a while. So a transfer needs --progress.
func (s *Scratch) Contact(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(s.patience, func() { cancel(fmt.Errorf("the remote was silent for %s", s.patience)) })
	defer silence.Stop()
	timed := *s
	timed.onMessage = func() { silence.Reset(s.patience) }
	return timed.Output(ctx, args...)
}

// Run is [Runner.Run] with a time limit. It runs in the checkout, as paths in the settings are relative to that.
func (s *Scratch) Run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, longestCommand, fmt.Errorf("git took over %s", longestCommand))
	defer cancel()
	err := Runner{Dir: s.root, Env: s.env, onMessage: s.onMessage}.Run(ctx, stdin, stdout, args...)
	if errors.Is(err, exec.ErrWaitDelay) { // A shared ssh connection outlives git.
		return nil
	}
	return err
}
