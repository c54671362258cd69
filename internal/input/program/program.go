// Package program reads how a spec names a worker: a program that stays alive and answers many calls.
package program

import (
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// The languages whose functions argate can call. Each is also the key that names one.
const (
	Python = "python"
	Node   = "node"
)

// A Worker is a function in a file, or else a program that speaks the workers' protocol itself.
type Worker struct {
	// Line is a shell line: the program, or a function's interpreter, which is empty for the usual one.
	Line string
	// Language, File and Function are set only for a function. File is found from the spec's folder.
	Language, File, Function string
}

// reference splits at the last colon, as a Windows path has one too.
var reference = lazyregexp.New(`^(.*\.\w+):([\pL_$][\pL\pN_$]*(?:\.[\pL_$][\pL\pN_$]*)*)$`)

// ReadFunction reads a value such as app.py:answer, and the interpreter beside it, which may be null.
func ReadFunction(language string, v, interpreter yamldoc.Value) Worker {
	w := Worker{Language: language}
	if !interpreter.IsNull() {
		w.Line = strings.TrimSpace(interpreter.Text())
	}
	match := reference.FindStringSubmatch(strings.TrimSpace(v.Text()))
	switch {
	case language == Python && (match == nil || filepath.Ext(match[1]) != ".py"):
		v.Fail("python takes a file and a function in it; write it like app.py:answer")
	case match == nil:
		v.Fail("node takes a file and a function that it exports; write it like app.mjs:answer")
	default:
		w.File, w.Function = match[1], match[2]
	}
	return w
}

// String returns the function or the program as a spec names it.
func (w Worker) String() string {
	if w.Language == "" {
		return w.Line
	}
	return w.File + ":" + w.Function
}

// Files returns the path of the function's file, if there is one, for a spec in dir.
func (w Worker) Files(dir string) []string {
	switch {
	case w.File == "":
		return nil
	case filepath.IsAbs(w.File):
		return []string{w.File}
	}
	return []string{filepath.Join(dir, w.File)}
}
