package suite

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

//go:embed argate_pytest.py
var pytestPlugin []byte

// setsPythonPath matches where a command replaces the path on which the plugin is found.
var setsPythonPath = lazyregexp.New(`(^|[\s;&(])PYTHONPATH=`)

// planPytest adds a plugin through the environment, which reaches pytest behind make, uv or a script.
func planPytest(r round) (launch, error) {
	cases, err := json.Marshal(r.cases) // An empty list asks for every test.
	if err != nil {
		return launch{}, err
	}
	l := launch{
		line: setsPythonPath.ReplaceAllString(r.command, `$0"$$ARGATE_PYTEST":`),
		env: []string{
			"ARGATE_PYTEST=" + r.scratch,
			addToList("PYTHONPATH", r.scratch, string(os.PathListSeparator)),
			addToList("PYTEST_PLUGINS", "argate_pytest", ","),
			"PYTEST_CURRENT_TEST=", // The plugin knows by it a pytest that a test has started.
		},
		results: r.scratch, failureCodes: []int{}, read: readPytest,
	}
	return l, errors.Join(
		os.WriteFile(filepath.Join(r.scratch, "argate_pytest.py"), pytestPlugin, 0o600),
		os.WriteFile(filepath.Join(r.scratch, "cases.json"), cases, 0o600))
}

// addToList returns the entry for a variable that holds a list, with one more item.
func addToList(name, item, separator string) string {
	return name + "=" + strings.TrimPrefix(os.Getenv(name)+separator+item, separator)
}

// readPytest reads the report of each pytest that the command started.
func readPytest(dir string, standard reader) (found []scoring.Result, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	hasStarted := false
	for _, entry := range entries {
		switch filepath.Ext(entry.Name()) {
		case ".unfinished":
			return nil, errors.New("pytest found no test, or stopped before it had run every test; see its log above")
		case ".empty":
			hasStarted = true
		case ".xml":
			more, err := standard(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			found, hasStarted = append(found, more...), true
		}
	}
	if !hasStarted {
		return nil, errors.New("the command started no pytest with argate's plugin; if a script or a Makefile sets " +
			"PYTHONPATH or PYTEST_PLUGINS, have it add to the variable, and pass on ARGATE_PYTEST")
	}
	return found, nil
}
