package worker

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
)

var (
	//go:embed shim.py
	pythonShim []byte
	//go:embed shim.mjs
	nodeShim []byte
)

// A shim makes a worker of the functions in one file.
type shim struct {
	name        string
	source      []byte
	interpreter func() string
}

var shims = map[string]shim{
	program.Python: {"argate-shim.py", pythonShim, usualPython},
	program.Node:   {"argate-shim.mjs", nodeShim, func() string { return "node" }},
}

// usualPython avoids python3 on Windows, where a virtual environment has none.
func usualPython() string {
	if _, err := exec.LookPath("python3"); err != nil || runtime.GOOS == "windows" {
		return "python"
	}
	return "python3"
}

// command returns what starts one worker. Once that has loaded, tidy removes its shim,
// so that nothing is left behind if argate is killed.
func (c Config) command(name string) (_ process.Command, tidy func(), err error) {
	command := process.Command{Line: c.Line, Dir: c.Dir}
	if c.Environ != nil {
		command.Env = slices.Clone(c.Environ(name))
	}
	shim, isFunction := shims[c.Language]
	if !isFunction {
		return command, func() {}, nil
	}
	file, err := filepath.Abs(c.Files(c.Dir)[0])
	if err != nil || files.IsMissing(file) {
		return command, nil, fmt.Errorf("there is no file %s; give its path from the spec's folder", c.File)
	}
	folder, err := files.TempDir("worker")
	if err != nil {
		return command, nil, err
	}
	tidy = func() { _ = os.RemoveAll(folder) } // At worst it stays among the temporary files.
	path := filepath.Join(folder, shim.name)
	if err := os.WriteFile(path, shim.source, 0o600); err != nil {
		tidy()
		return command, nil, err
	}
	command.Line = cmp.Or(c.Line, shim.interpreter()) + " " + process.Variable("ARGATE_SHIM")
	command.Env = append(command.Env, "ARGATE_SHIM="+path, "ARGATE_MODULE="+file,
		"ARGATE_FUNCTIONS="+strings.Join(c.Functions, " "))
	return command, tidy, nil
}
