package shell

import (
	"io"
	"os"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var leadingTabs = lazyregexp.New(`(?m)^\t+`)

// expansion expands no glob, and traces substitutions in place of running them.
func (t *tracer) expansion() *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(t.variable),
		CmdSubst: func(w io.Writer, s *syntax.CmdSubst) error {
			_, err := io.WriteString(w, t.substitute(s.Stmts))
			return err
		},
		ProcSubst: func(s *syntax.ProcSubst) (string, error) {
			t.substitute(s.Stmts)
			return Unknown, nil
		},
	}
}

func (t *tracer) variable(name string) string {
	if name == "PWD" {
		return t.dir
	}
	if value, ok := t.vars[name]; ok {
		return value
	}
	return Unknown
}

func (t *tracer) fields(words []*syntax.Word) (args []string) {
	for _, word := range words {
		fields, err := expand.Fields(t.expansion(), word)
		if err != nil {
			fields = []string{Unknown}
		}
		args = append(args, fields...)
	}
	return args
}

func orUnknown(text string, err error) string {
	if err != nil {
		return Unknown
	}
	return text
}

func (t *tracer) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		switch {
		case a.Name == nil || a.Naked:
		case a.Array != nil || a.Index != nil:
			t.within(a)
			delete(t.vars, a.Name.Value)
		default:
			var start string
			if a.Append {
				start = t.variable(a.Name.Value)
			}
			t.vars[a.Name.Value] = join(start, orUnknown(expand.Literal(t.expansion(), a.Value)))
		}
	}
}

// redirect sets stdin. It returns a function that sends the command's output
// to its file, and returns what is left for stdout.
func (t *tracer) redirect(redirects []*syntax.Redirect) (deliver func(out string) string) {
	var stdout, kept string
	for _, r := range redirects {
		target := strings.Join(t.fields([]*syntax.Word{r.Word}), " ")
		path := resolve(t.dir, target)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			t.stdin = t.heredoc(r)
		case syntax.WordHdoc:
			t.stdin = target + "\n"
		case syntax.RdrIn:
			t.stdin = t.source(path)
		case syntax.DplIn, syntax.DplOut:
		default:
			if r.N == nil || r.N.Value == "1" {
				stdout, kept = path, ""
				if (r.Op == syntax.AppOut || r.Op == syntax.AppAll) && t.wrote == nil {
					kept = read(t.written, path)
				}
			} else {
				t.write(path, Unknown)
			}
		}
	}
	return func(out string) string {
		if stdout == "" {
			return out
		}
		t.write(stdout, join(kept, out))
		return ""
	}
}

func (t *tracer) heredoc(r *syntax.Redirect) (text string) {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		text = r.Hdoc.Lit() // A quoted delimiter turns expansion off.
	} else {
		text = orUnknown(expand.Document(t.expansion(), r.Hdoc))
	}
	if r.Op == syntax.DashHdoc {
		text = leadingTabs.ReplaceAllString(text, "")
	}
	return text
}

func (t *tracer) write(path, text string) {
	if !strings.HasPrefix(path, "/dev/") {
		t.written[path] = text
	}
	if t.wrote != nil {
		t.wrote(path)
	}
}

func (t *tracer) source(path string) string {
	if t.sources = append(t.sources, path); t.wrote != nil {
		return Unknown
	}
	return read(t.written, path)
}

func read(written map[string]string, path string) string {
	if text, ok := written[path]; ok {
		return text
	}
	if path == os.DevNull {
		return ""
	}
	// Reading a pipe or a device could wait for ever, or take another's input.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Unknown
	}
	text, err := files.ReadText(path, longestText)
	return orUnknown(string(text), err)
}

func (t *tracer) substitute(stmts []*syntax.Stmt) string {
	return t.at(masked, &syntax.Stmt{Cmd: &syntax.Subshell{Stmts: stmts}})
}
