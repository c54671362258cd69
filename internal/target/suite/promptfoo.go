package suite

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

//go:embed promptfoo.cjs
var promptfooExtension []byte

// planPromptfoo is for type promptfoo. A case is a cell of its table: a test, with a provider and a prompt.
//
// A case's id depends on the rest of the table, as when two prompts have no name. So the first round's
// file is kept, and a rerun's file is read together with it.
func planPromptfoo(r round) (launch, error) {
	call, err := findCall(r.command, "promptfoo")
	if err != nil {
		return launch{}, err
	}
	l := launch{
		env:          []string{"PROMPTFOO_FAILED_TEST_EXIT_CODE=100"},
		results:      filepath.Join(r.scratch, "results.json"),
		failureCodes: []int{100},
	}
	arguments := []string{"--no-cache", "--output", l.results}
	table, err := readPromptfooTable(r)
	if err != nil {
		return launch{}, err
	}
	rerun := promptfooRerun{IDs: r.cases, Cells: table.cellsOf(r.cases)}
	if r.cases != nil && !table.isFromOldRelease {
		extension := filepath.Join(r.scratch, "argate-rerun.cjs")
		if err := rerun.write(extension); err != nil {
			return launch{}, err
		}
		arguments = append(arguments, "--no-share", "--extension", "file://"+extension+":select")
	}
	l.line = call.with(arguments...)
	l.read = func(path string, standard reader) ([]scoring.Result, error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return standard(path) // It says that there are no results.
		}
		if err := writePortable(path, data, r.dir); err != nil {
			return nil, err
		}
		if rerun.Cells != nil {
			both, err := readAll(nil, table.path, path)
			return both[min(len(table.ids), len(both)):], err
		}
		found, err := standard(path)
		if err != nil {
			return nil, err
		}
		if r.cases != nil {
			for i := range found {
				found[i].Warnings = nil // They tell of the tests that were left out.
			}
		}
		*r.memory = data
		return found, nil
	}
	return l, nil
}

// writePortable saves promptfoo's results with each file:// path from the repository's root.
// promptfoo makes them absolute, which would give a case another id in each checkout.
func writePortable(path string, data []byte, dir string) error {
	root := cmp.Or(files.RepositoryOf(files.RealPath(dir)), files.RealPath(dir))
	return os.WriteFile(path, bytes.ReplaceAll(data, []byte("file://"+root+"/"), []byte("file://")), 0o600)
}

// A promptfooRerun is what the extension is told.
type promptfooRerun struct {
	IDs   []string        `json:"ids"`
	Cells []promptfooCell `json:"cells,omitempty"`
}

type promptfooCell struct {
	Description jsontext.Value `json:"description,omitzero"`
	Vars        jsontext.Value `json:"vars,omitzero"`
	Provider    string         `json:"provider"`
	Prompt      string         `json:"prompt"`
}

func (r promptfooRerun) write(extension string) error {
	data, err := json.Marshal(r, rows.Lenient)
	return errors.Join(err,
		os.WriteFile(filepath.Join(filepath.Dir(extension), "rerun.json"), data, 0o600),
		os.WriteFile(extension, promptfooExtension, 0o600))
}

// A promptfooTable is a file on disk, with the id and the cell of each of its rows.
type promptfooTable struct {
	path  string
	ids   []string
	cells []promptfooCell
	// isFromOldRelease says that promptfoo has no --extension, so that it can only run every case.
	isFromOldRelease bool
}

// readPromptfooTable returns the table that an earlier round kept, which is empty if none did.
func readPromptfooTable(r round) (promptfooTable, error) {
	data := *r.memory
	table := promptfooTable{path: filepath.Join(r.scratch, "first.json")}
	if data == nil {
		return table, nil
	}
	var file struct {
		Metadata struct {
			Version string `json:"promptfooVersion"`
		} `json:"metadata"`
		Results struct {
			Rows []struct {
				Test struct {
					Description jsontext.Value `json:"description"`
					Vars        jsontext.Value `json:"vars"`
				} `json:"testCase"`
				Provider struct {
					ID    string `json:"id"`
					Label string `json:"label"`
				} `json:"provider"`
				Prompt struct {
					Label string `json:"label"`
				} `json:"prompt"`
			} `json:"results"`
		} `json:"results"`
	}
	err := errors.Join(json.Unmarshal(data, &file, rows.Lenient), writePortable(table.path, data, r.dir))
	if err != nil {
		return table, err
	}
	release := make([]int, 3)
	_, _ = fmt.Sscanf(file.Metadata.Version, "%d.%d.%d", &release[0], &release[1], &release[2]) // Old ones give none.
	table.isFromOldRelease = slices.Compare(release, []int{0, 120, 10}) < 0
	for _, row := range file.Results.Rows {
		provider := cmp.Or(row.Provider.Label, row.Provider.ID)
		cell := promptfooCell{row.Test.Description, row.Test.Vars, provider, row.Prompt.Label}
		table.cells = append(table.cells, cell)
	}
	found, err := readAll(nil, table.path)
	for _, result := range found {
		table.ids = append(table.ids, result.ID)
	}
	return table, err
}

// cellsOf returns nil unless the table has every case.
func (t promptfooTable) cellsOf(cases []string) (cells []promptfooCell) {
	for _, id := range cases {
		i := slices.Index(t.ids, id)
		if i < 0 || len(t.ids) != len(t.cells) {
			return nil
		}
		cells = append(cells, t.cells[i])
	}
	return cells
}
