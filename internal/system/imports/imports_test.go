package imports

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/argate/argate/internal/system/files"
)

func TestOfListsWhatIsImportedAndNothingElse(t *testing.T) {
	imported := map[string]string{
		"evals/app.py":        "import os, lib as l\ndef f():\n    from bot import (\n        core,\n    )",
		"evals/lib.py":        "import app\nsys.path.append('extra')\nimportlib.import_module('far')",
		"evals/extra/far.py":  "",
		"src/bot/__init__.py": "", "src/bot/core.py": "from .deep.word import WORD", "src/bot/deep/word.py": "",
		"evals/app.ts": "import {a} from './a.js'; const b = require(\"../b\"); await import('@/c.json')",
		"evals/a.ts":   "", "b/index.js": "", "src/c.json": "",
	}
	all := map[string]string{
		".git/HEAD": "", "evals/bot.sh": "python3 app.py\nnpx tsx app.ts",
		"evals/checks.py": "import lib", "src/bot/unused.py": "",
	}
	var want []string
	for name, text := range imported {
		all[name], want = text, append(want, filepath.FromSlash(name))
	}
	t.Chdir(t.TempDir())
	for name, text := range all {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777),
			os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	got := slices.DeleteFunc(Of([]string{filepath.Join("evals", "bot.sh")}, "evals"), files.IsMissing)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
