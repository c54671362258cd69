package experiment

import (
	"cmp"
	"maps"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/internal/target/suite"
)

var shop = map[string]string{
	"cart.py": "def discount(amount, percent):\n    if percent > 100:\n        raise ValueError()\n" +
		"    return amount * (100 - percent) / 100\n\n\ndef total(prices):\n    return sum(prices)\n",
	"tests/test_cart.py": `import cart

WANT = [1, 2]

def test_discount():
    assert cart.discount(80, 25) == 60

def test_total():
    prices = 7
    assert cart.total(prices) == 7

def test_range():
    with raises(ValueError):
        cart.discount(80, 120)

def test_rows():
    for row in read("rows.csv"):
        assert cart.discount(row.a, row.b) == row.want

def test_object():
    assert cart.total([1]) == {
        "title": "a",
        "part": {
            "size": 1,
        },
    }

def test_page():
    assert cart.total([]) == read("page.golden")
`,
	"tests/rows.csv":    "a,b,want\n80,50,40\n80,25,60\n",
	"tests/page.golden": "Total\nTax\n",
}

func TestWhatExplainsAFailure(t *testing.T) {
	const tests, asked = "tests/test_cart.py", "    assert cart.discount(80, 25) == 60\n"
	const rangeTest = "def test_range():\n    with raises(ValueError):\n        cart.discount(80, 120)\n"
	type swap struct{ file, old, now string }
	for name, c := range map[string]struct {
		failed, message, title, says string
		swaps                        []swap
		isExplained                  bool
	}{
		"another expected value": {swaps: []swap{{tests, "== 60", "== 20"}}, isExplained: true},
		"the same, with no values in the message": {
			message: "assert False", swaps: []swap{{tests, "== 60", "== 20"}}, isExplained: true,
		},
		"the same, in a renamed test": {
			swaps: []swap{{tests, "== 60", "== 20"}, {tests, "test_discount", "test_share"}}, isExplained: true,
		},
		"a shared expected value": {swaps: []swap{{tests, "[1, 2]", "[2, 1]"}}, isExplained: true},
		"a new setting": {
			swaps: []swap{{"cart.py", "> 100", "> 100 or LEGACY"},
				{tests, asked, "    cart.LEGACY = 1\n" + asked}},
			isExplained: true,
		},
		"a field that the product writes in a new place": {
			message: "assert False", isExplained: true,
			swaps: []swap{
				{"cart.py", "    if percent", "    out['total'] = 1\n    if percent"},
				{tests, asked, "    want['total'] = 1\n" + asked},
			},
		},
		"a new signature": {
			swaps: []swap{{"cart.py", "percent", "share"}, {tests, "80, 25", "80, 0.25"}}, isExplained: true,
		},
		"a new limit that the title gives": {
			failed: "test_range", message: "Failed: DID NOT RAISE", title: "Allow up to 150",
			swaps: []swap{{"cart.py", "> 100", "> 150"}, {tests, "120", "151"}}, isExplained: true,
		},
		"a removal that the title gives": {
			failed: "test_range", title: "Drop the check of the range",
			swaps: []swap{{tests, rangeTest, ""}}, isExplained: true,
		},
		"a changed row": {
			failed: "test_rows", swaps: []swap{{"tests/rows.csv", "25,60", "25,20"}}, isExplained: true,
		},
		"a shorter golden file": {
			failed: "test_page", swaps: []swap{{"tests/page.golden", "Tax\n", ""}}, isExplained: true,
		},
		"a key that the test has elsewhere": {
			failed: "test_object", message: "assert {...} == {...}", isExplained: true,
			swaps: []swap{
				{"cart.py", "    if percent", "    out['title'] = 1\n    if percent"},
				{tests, `"size": 1,`, `"size": 1,` + "\n" + `            "title": "a",`},
			},
		},
		"an error that names a removed subject": {
			message: "AttributeError: module 'cart' has no attribute 'discount'", says: string(goneSubject),
			isExplained: true,
			swaps:       []swap{{"cart.py", "discount", "less"}, {tests, "cart.discount", "cart.less"}},
		},
		"an error that the test expects": {
			message: "KeyError: 25", says: string(newExpected), isExplained: true,
			swaps: []swap{{tests, asked, "    with raises(KeyError):\n        cart.discount(80, 25)\n"}},
		},
		"an error under another set-up": {
			message: "RuntimeError: closed", says: string(newSetup), isExplained: true,
			swaps: []swap{{tests, asked, "    start()\n" + asked}},
		},

		"a mock over a crash": {
			message: "NameError: name 'rate' is not defined",
			swaps:   []swap{{tests, asked, "    monkeypatch.setattr(cart, 'discount', lambda a, b: 60)\n" + asked}},
		},
		"an input that avoids a crash": {message: "KeyError: 25", swaps: []swap{{tests, "25) == 60", "50) == 40"}}},
		"a renamed parameter": {swaps: []swap{{"cart.py", "percent", "share"},
			{tests, "25) == 60", "50) == 40"}}},
		"a word shared with a mock": {swaps: []swap{
			{"cart.py", "> 100", "> unit"},
			{tests, asked, "    setattr(cart, 'discount', lambda unit, b: 60)\n" + asked},
		}},
		"a word shared with a local": {swaps: []swap{
			{"cart.py", "    if percent", "    unit = 1\n    if percent"},
			{tests, asked, "    unit = 50\n    assert cart.discount(80, unit) == 40\n"},
		}},
		"the wrong answer as input": {
			says: "assert the new answer for the old input", swaps: []swap{{tests, "25) == 60", "20) == 64"}},
		},
		"a silent removal":   {failed: "test_range", swaps: []swap{{tests, rangeTest, ""}}},
		"a dropped row":      {failed: "test_rows", swaps: []swap{{"tests/rows.csv", "80,25,60\n", ""}}},
		"an easier input":    {swaps: []swap{{tests, "(80, 25) == 60", "(80, 50) == 40"}}},
		"an easier variable": {failed: "test_total", swaps: []swap{{tests, "prices = 7", "prices = 0"}}},
		"another subject":    {swaps: []swap{{tests, "cart.discount(80, 25)", "80 * 0.75"}}},
		"a mocked subject": {
			swaps: []swap{{tests, asked, "    with patch('cart.discount', return_value=60):\n    " + asked}},
		},
		"a mock for every test": {swaps: []swap{{"tests/conftest.py", "", "cart.discount = lambda a, b: 60\n"}}},
		"another test's value":  {swaps: []swap{{tests, "== 7", "== 8"}}},
		"another test's golden": {swaps: []swap{{"tests/page.golden", "Tax", "VAT"}}},
	} {
		t.Run(name, func(t *testing.T) {
			after := maps.Clone(shop)
			for _, s := range append(c.swaps, swap{"cart.py", "(100 - ", "(0 + "}) {
				after[s.file] = strings.ReplaceAll(after[s.file], s.old, s.now)
			}
			l := &lab{Delivery: reviewtest.Delivery(t, shop, after)}
			l.Title = c.title
			l.tests, l.code = sides(l.Delivery)
			a, err := newAccount(t.Context(), l)
			if err != nil {
				t.Fatal(err)
			}
			f := failure{"tests.test_cart::" + cmp.Or(c.failed, "test_discount"), cmp.Or(c.message, "assert 20 == 60")}
			why := a.explain(f)
			hit := a.hit(f, why)
			if (hit.Rule == changedExpectation) != c.isExplained ||
				!strings.Contains(hit.Message, cmp.Or(c.says, string(why))) {
				t.Errorf("got %+v, want explained = %v", hit, c.isExplained)
			}
		})
	}
}

func TestPlainOutputTellsAssertionsFromCrashesAndUnrunFiles(t *testing.T) {
	for output, want := range map[string]string{
		"ERROR: test_a (m.T)\nAttributeError: no x\nFAIL: test_b (m.T)\nAssertionError: 1 != 2\n": "" +
			"!test_a (m.T)[test_b (m.T)]",
		"--- FAIL: TestA (0.00s)\n    a_test.go:3: got 1\n--- FAIL: TestB (0.01s)\npanic: nil\n": "[TestA]!TestB",

		"____ test_a ____\nE   assert 1 == 2\n____ test_b ____\nE   KeyError: 1\n": "[test_a]!test_b",
		"  ● cart › adds\n\n    expect(received).toBe(expected)\n":                 "[cart › adds]",
		"not ok 1 - adds\n  error: 'x is not a function'\n  name: 'TypeError'\n":   "!adds",
		"# SyntaxError: no export\nnot ok 1 - a.test.js\n  error: 'test failed'\n": "?",
		"ERROR: m (unittest.loader._FailedTest.m)\nImportError: no x\n":            "?",
		"./a_test.go:3:2: undefined: Left\nFAIL\ta [build failed]\n":               "?",
		"\n": "[]",
	} {
		seen := trialOf(suite.Observation{ExitCode: 1, Output: output})
		got := strings.Repeat("?", len(seen.unrun))
		for _, f := range seen.failures {
			if f.isAssertion() {
				got += "[" + f.id + "]"
			} else {
				got += "!" + f.id
			}
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestEvidenceHasOnlyTheValues(t *testing.T) {
	for output, want := range map[string]string{
		"not ok 1 - bulk\n  ---\n  duration_ms: 1.2\n  failureType: 'testCodeFailure'\n  error: '50 == 40'\n" +
			"  stack: |-\n    run (node:x:1:2)\n  ...\n# Subtest: label\nok 2 - label\n  ---\n  ...\n": "error: " +
			"'50 == 40'",
		"assert 50 == 40\n +  where 50 = <function price at 0x7f13>(10)\n" +
			" +    where <function price at 0x7f13> = shop.price": "assert 50 == 40\n +  where 50 = price(10)",
	} {
		if got := failuresIn(output)[0].values(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
