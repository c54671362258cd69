package hazard

import (
	"path"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

const builtCommand = "A shell runs a command that is built from values; run the program itself, " +
	"with a list of arguments"

var (
	shellSafe   = lazyregexp.New(`(?i)quote|escape`)
	shellName   = lazyregexp.New(`^(sh|bash|zsh|dash|ksh|cmd|powershell|pwsh)(\.exe)?$`)
	commandFlag = lazyregexp.New(`^(-[a-z]*c|/[cC]|-Command)$`)
)

// ShellInjection finds commands that are built from values and given to a
// shell, and Python's shell=True whatever the command.
func ShellInjection(f *source.File, _ int) []change.Hit {
	t := newTracer(f, shellSafe)
	switch f.Language {
	case source.Go:
		return scan(f, t.goShell)
	case source.Python:
		fromOS := t.importedFrom("os")
		return scan(f, func(i int) string { return t.pythonShell(i, fromOS) })
	default:
		imported := t.importedFrom("child_process")
		return scan(f, func(i int) string { return t.scriptShell(i, imported) })
	}
}

func (t *tracer) goShell(i int) string {
	if t.owner(i) == "exec" && t.Is(i, "Command", "CommandContext") && t.isCall(i) &&
		t.givesShellBuiltText(t.arguments(i)) {
		return builtCommand
	}
	return ""
}

// givesShellBuiltText reports whether words hold "sh", "-c" and a built command.
func (t *tracer) givesShellBuiltText(words []expr) bool {
	for n := 2; n < len(words); n++ {
		if commandFlag.MatchString(t.quoted(words[n-1].from)) &&
			shellName.MatchString(path.Base(t.quoted(words[n-2].from))) {
			return t.trace(words[n]).isBuilt()
		}
	}
	return false
}

func (t *tracer) pythonShell(i int, fromOS map[string]bool) string {
	if !t.isCall(i) {
		return ""
	}
	if t.Is(i, "run", "call", "check_call", "check_output", "Popen") {
		for _, arg := range t.arguments(i) {
			if t.Reads(arg.from, "shell", "=", "True") {
				return "shell=True lets a shell read the command; pass a list of arguments, with no shell"
			}
		}
		if t.givesShellBuiltText(t.argument(i, 0).items()) {
			return builtCommand
		}
	}
	isFromOS := t.owner(i) == "os" || !t.IsMember(i) && fromOS[t.Text(i)]
	usesShell := isFromOS && t.Is(i, "system", "popen") ||
		t.Is(i, "getoutput", "getstatusoutput", "create_subprocess_shell")
	if usesShell && t.trace(t.argument(i, 0)).isBuilt() {
		return builtCommand
	}
	return ""
}

func (t *tracer) scriptShell(i int, imported map[string]bool) string {
	isImported := imported[t.owner(i)] || !t.IsMember(i) && imported[t.Text(i)] ||
		t.owner(i) == ")" && (t.quoted(i-3) == "child_process" || t.quoted(i-3) == "node:child_process") ||
		t.Is(i, "execAsync") && imported["exec"] // the usual name of promisify(exec)
	if !isImported || !t.isCall(i) {
		return ""
	}
	args := t.arguments(i)
	switch {
	case t.Is(i, "exec", "execSync", "execAsync") && t.trace(t.argument(i, 0)).isBuilt():
		return builtCommand
	case !t.Is(i, "spawn", "spawnSync", "execFile", "execFileSync") || len(args) < 2:
		return ""
	case t.givesShellBuiltText(append(args[:1:1], args[1].items()...)):
		return builtCommand
	}
	isUnknown := func(word expr) bool { return t.trace(word).unknowns() > 0 }
	if options := slices.IndexFunc(args, expr.turnsShellOn); options > 0 &&
		slices.ContainsFunc(args[:options], isUnknown) {
		return "shell: true lets a shell read values as commands; leave it out"
	}
	return ""
}

// turnsShellOn reports whether e is an object with shell: true.
func (e expr) turnsShellOn() bool {
	shell := expr{e.code, e.from + 1, e.to}.find("shell")
	return shell >= 0 && e.Reads(shell, "shell", ":", "true")
}
