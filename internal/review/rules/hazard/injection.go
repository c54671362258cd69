package hazard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// DynamicEval finds text that is run as code and is not a constant.
func DynamicEval(f *source.File, _ int) []change.Hit {
	t := newTracer(f, nil)
	return change.EachToken(f, func(i int) string {
		isBuiltIn := t.Is(i, "eval") && f.Language != source.Go || t.Is(i, "exec") && f.Language == source.Python ||
			t.Is(i, "Function") && f.Language.IsScript()
		isGlobal := !t.IsMember(i) || t.Is(i-2, "window", "globalThis", "global", "builtins")
		if !isBuiltIn || !isGlobal || !t.isCall(i) || t.declares(t.Text(i)) {
			return ""
		}
		texts := []expr{t.argument(i, 0)}
		if t.Is(i, "Function") {
			texts = t.arguments(i)
		}
		for _, text := range texts {
			if t.sketch(text).unknowns() > 0 {
				return fmt.Sprintf("%s runs text that is not a constant as code; parse the data, "+
					"or look the action up in a table", t.Text(i))
			}
		}
		return ""
	})
}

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
		return change.EachToken(f, t.goShell)
	case source.Python:
		fromOS := t.importedFrom("os")
		return change.EachToken(f, func(i int) string { return t.pythonShell(i, fromOS) })
	default:
		imported := t.importedFrom("child_process")
		return change.EachToken(f, func(i int) string { return t.scriptShell(i, imported) })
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
		if commandFlag.MatchString(t.At(words[n-1].from).Contents()) &&
			shellName.MatchString(path.Base(t.At(words[n-2].from).Contents())) {
			return t.sketch(words[n]).isBuilt()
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
	if usesShell && t.sketch(t.argument(i, 0)).isBuilt() {
		return builtCommand
	}
	return ""
}

func (t *tracer) scriptShell(i int, imported map[string]bool) string {
	isImported := imported[t.owner(i)] || !t.IsMember(i) && imported[t.Text(i)] ||
		t.owner(i) == ")" && strings.TrimPrefix(t.At(i-3).Contents(), "node:") == "child_process" ||
		t.Is(i, "execAsync") && imported["exec"] // the usual name of promisify(exec)
	if !isImported || !t.isCall(i) {
		return ""
	}
	args := t.arguments(i)
	switch {
	case t.Is(i, "exec", "execSync", "execAsync") && t.sketch(t.argument(i, 0)).isBuilt():
		return builtCommand
	case !t.Is(i, "spawn", "spawnSync", "execFile", "execFileSync") || len(args) < 2:
		return ""
	case t.givesShellBuiltText(append(args[:1:1], args[1].items()...)):
		return builtCommand
	}
	isUnknown := func(word expr) bool { return t.sketch(word).unknowns() > 0 }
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

var htmlSafe = lazyregexp.New(`(?i:(^|_)saniti[sz]|purif|^(html_?|conditional_|force_)?escape|^trusted|^safe)|` +
	`Saniti[sz]|Escape|` +
	`^(esc|clean|xss|filterXSS|createHTML|encodeURIComponent|format_html|render_to_string|innerHTML|outerHTML)$`)

// HTMLInjection finds values that reach a page as markup, with no escaping.
func HTMLInjection(f *source.File, _ int) []change.Hit {
	t := newTracer(f, htmlSafe)
	return change.EachToken(f, func(i int) string {
		if !t.injectsHTML(i) {
			return ""
		}
		return fmt.Sprintf("%s takes a value as markup; escape or sanitise it, or set it as text", t.Text(i))
	})
}

func (t *tracer) injectsHTML(i int) bool {
	switch t.Language {
	case source.Python:
		return t.Is(i, "mark_safe", "Markup") && t.isCall(i) && t.sketch(t.argument(i, 0)).isBuilt()
	case source.Go:
		return t.Is(i, "HTML") && t.owner(i) == "template" && t.isCall(i) && t.sketch(t.argument(i, 0)).unknowns() > 0
	default:
		return t.sketch(t.markupAt(i)).unknowns() > 0
	}
}

// markupAt returns what a script gives to the sink at i. It is empty if i is no sink.
func (c code) markupAt(i int) expr {
	switch {
	case c.Is(i, "innerHTML", "outerHTML") && c.IsMember(i) && c.Is(i+1, "=", "+="):
		return c.exprAt(i + 2)
	case c.Is(i, "insertAdjacentHTML") && c.isCall(i):
		return c.argument(i, 1)
	case c.Is(i, "write", "writeln") && c.owner(i) == "document" && c.isCall(i):
		return c.argument(i, 0)
	case c.Reads(i, "dangerouslySetInnerHTML", "=", "{", "{", "__html", ":"):
		return c.exprAt(i + 6)
	case c.Reads(i, "dangerouslySetInnerHTML", ":", "{", "__html", ":"):
		return c.exprAt(i + 5)
	}
	return expr{code: c}
}

const (
	sqlColumn  = `(distinct\s+)?[^\s,]+(\s+as\s+\S+)?`
	sqlColumns = sqlColumn + `(\s*,\s*` + sqlColumn + `)*`
	sqlTable   = `[^\s:]+(\s+(as\s+)?\w+)?`
	sqlFilter  = `\s+(where\s+(\x00|\(|\S+\s*([=<>!]|(not\s+)?(in\s*\(|like\s)))|order\s+by\s|group\s+by\s|limit\s|` +
		`(\w+\s+)?join\s)`
)

var (
	sqlSafe = lazyregexp.New(`(?i)quote|escape|sanitiz|placeholder|q_?marks|question_?marks|^(sql|Identifier)$`)
	sqlVerb = lazyregexp.New(`(?i)^\s*(select|insert|replace|update|delete|drop|alter|create|truncate|with)\b`)
	// Capitals tell SQL from English. In any other case, more grammar has to.
	capitalSQL = lazyregexp.New(`(?s)^\s*(SELECT\s.*\sFROM\s|WITH\s.*\sAS\s*\(\s*SELECT\s|` +
		`(INSERT|REPLACE)\s+(\w+\s+){0,2}INTO\s+[^\s(]+\s*(\(|VALUES|SELECT|SET)|DELETE\s+FROM\s+\S+\s*(;|$|WHERE)|` +
		`(DROP|TRUNCATE|CREATE)\s+(TABLE|DATABASE|SCHEMA)\s+(IF\s+(NOT\s+)?EXISTS\s+)?[^\s(]+\s*([;(]|$|CASCADE)|` +
		`ALTER\s+TABLE\s+\S+\s+(ADD|DROP|RENAME|ALTER)\s|UPDATE\s+\S+\s+SET\s)`)
	anyCaseSQL = lazyregexp.New(`(?i)^\s*(select\s+(\*|count\(\S+\))\s+from\s|` +
		`(select\s+` + sqlColumns + `|delete)\s+from\s+` + sqlTable + sqlFilter + `|` +
		`insert\s+into\s+[^\s(]+\s*(\([^)]*\)\s*)?values\s*[(\x00]|update\s+\S+\s+set\s+\S+\s*=)`)
)

// SQLInjection finds SQL statements that have values joined or formatted into them.
func SQLInjection(f *source.File, _ int) []change.Hit {
	if !slices.ContainsFunc(f.Tokens, startsWithVerb) {
		return nil
	}
	t := newTracer(f, sqlSafe)
	return change.EachToken(f, func(i int) string {
		statement, inherited := t.statementAt(i)
		if statement.unknowns() > inherited &&
			(capitalSQL.MatchString(string(statement)) || anyCaseSQL.MatchString(string(statement))) {
			return "A value is built into SQL; use a placeholder, and pass the value as a parameter"
		}
		return ""
	})
}

// statementAt sketches the text that is built on the string or name at i, if
// that starts with a verb of SQL. inherited counts the unknown values that a
// name held already, which were reported where they came in.
func (t *tracer) statementAt(i int) (statement sketch, inherited int) {
	isFormat := t.Reads(i-2, "Sprintf", "(")
	isExtended := isFormat || t.Is(i+1, "+", "+=", "%") || t.Reads(i+1, ".", "format")
	var start sketch
	switch {
	case t.IsString(i) && !t.isTagged(i):
		start = plain(t.At(i).Contents())
	case t.At(i).Kind == source.Name && isExtended && !t.IsMember(i):
		start = t.valueOf(t.Text(i), i)
		inherited = start.unknowns()
	}
	switch {
	case !sqlVerb.MatchString(string(start)):
		return "", 0
	case isFormat:
		return t.sketch(expr{t.code, i - 2, t.Next(i - 1)}), inherited
	case t.Is(i+1, "+="):
		return join(start, t.sketch(t.exprAt(i+2))), inherited
	}
	return t.sketch(t.exprAt(i)), inherited
}

// isTagged reports whether the string at i is a template that a function is given in parts.
func (c code) isTagged(i int) bool {
	tag := c.At(i - 1)
	isTag := tag.Kind == source.Name && !c.Is(i-1, "return", "yield", "await") || c.Is(i-1, ">", ")")
	return c.Language.IsScript() && isTag && tag.Line == c.At(i).Line
}

func startsWithVerb(t source.Token) bool {
	return t.Kind == source.String && sqlVerb.MatchString(string(plain(t.Contents())))
}
