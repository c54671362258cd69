package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// wrappers run the rest of their arguments. Each lists its flags that take a value.
var wrappers = map[string]string{
	"builtin": "", "command": "", "nohup": "", "setsid": "",
	"doas":    "-u",
	"env":     "-u --unset",
	"exec":    "-a",
	"nice":    "-n --adjustment",
	"stdbuf":  "-i -o -e",
	"sudo":    "-u --user -g --group -p --prompt",
	"time":    "-f --format -o --output",
	"timeout": "-k --kill-after -s --signal",
	"xargs":   "-I -L -n -P -d -a",
}

// IsShell reports whether a word names a shell.
func IsShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, programOf(word))
}

func programOf(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
}

func (t *tracer) simple(c *syntax.CallExpr) string {
	args := t.fields(c.Args)
	if len(args) == 0 {
		t.assign(c.Assigns)
		return ""
	}
	if len(c.Assigns) > 0 {
		defer func(vars map[string]string) { t.vars = vars }(t.clone().vars)
		t.assign(c.Assigns)
	}
	return t.run(args)
}

func (t *tracer) run(args []string) string {
	if len(args) == 0 {
		return ""
	}
	program, operands := programOf(args[0]), args[1:]
	if _, ok := wrappers[program]; ok {
		return t.unwrap(program, operands)
	}
	switch {
	case IsShell(program):
		return t.shell(args)
	case program == "eval":
		return t.script(strings.Join(operands, " "))
	case program == "cd" || program == "pushd" || program == "popd":
		t.dir = t.destination(program, operands)
		return ""
	case program == "read" || program == "unset":
		for _, name := range operands {
			delete(t.vars, name)
		}
		return ""
	}
	t.report(args)
	return t.output(program, operands)
}

func (t *tracer) report(args []string) {
	t.visit(Call{Args: args, Dir: t.dir, Stdin: t.stdin, Written: t.written, Sources: t.sources, Position: t.position})
}

func (t *tracer) unwrap(wrapper string, args []string) string {
	if wrapper != "builtin" && wrapper != "command" {
		defer t.subshell()()
	}
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=")) {
		flag, value, hasValue := strings.Cut(args[0], "=")
		args = args[1:]
		movesDir := flag == "--chdir" || wrapper+flag == "env-C" || wrapper+flag == "sudo-D"
		if !hasValue && len(args) > 0 && (movesDir || slices.Contains(strings.Fields(wrappers[wrapper]), flag)) {
			value, args = args[0], args[1:]
		}
		switch {
		case movesDir:
			t.dir = resolve(t.dir, value)
		case wrapper == "command" && strings.EqualFold(flag, "-v"):
			return Unknown
		case wrapper+flag == "env-S":
			return t.script(strings.Join(args, " "))
		case syntax.ValidName(flag):
			t.vars[flag] = value
		}
	}
	if wrapper == "timeout" && len(args) > 0 {
		args = args[1:]
	}
	if wrapper == "xargs" {
		args = append(slices.Clip(args), Unknown)
	}
	return t.run(args)
}

// shell traces the script that a shell gets after -c or on stdin.
func (t *tracer) shell(args []string) string {
	defer t.subshell()()
	isInline := false
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			isInline = isInline || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++ // the option's name
			}
		case isInline:
			return t.script(arg)
		default:
			t.report(args) // a script in a file
			return Unknown
		}
	}
	script := t.stdin
	t.stdin = Unknown
	return t.script(script)
}

func (t *tracer) destination(program string, args []string) string {
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--" || arg == "-P" || arg == "-L" })
	switch {
	case program == "cd" && len(args) == 0:
		return resolve(t.dir, t.variable("HOME"))
	case program == "popd" || len(args) != 1 || args[0] == "-":
		return Unknown
	}
	return resolve(t.dir, args[0])
}

// output returns what the few programs that only pass text on would print.
func (t *tracer) output(program string, args []string) (out string) {
	hasFlag := len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-'
	switch {
	case hasFlag:
		return Unknown
	case program == "pwd":
		return t.dir + "\n"
	case program == "echo":
		return strings.Join(args, " ") + "\n"
	case program == "printf" && len(args) > 0:
		return printf(args[0], args[1:])
	case program == "cat" && len(args) == 0:
		return t.stdin
	case program == "cat":
		for _, name := range args {
			out = join(out, t.source(resolve(t.dir, name)))
		}
		return out
	}
	return Unknown
}

func printf(format string, args []string) (out string) {
	for {
		text, used, err := expand.Format(&expand.Config{}, format, append([]string{}, args...))
		out, args = join(out, orUnknown(text, err)), args[used:]
		if used == 0 || len(args) == 0 {
			return out
		}
	}
}
