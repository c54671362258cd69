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
		failed, message, title string
		swaps                  []swap
		isExplained            bool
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
			swaps:       []swap{{"cart.py", "> 100", "> 100 or LEGACY"}, {tests, asked, "    cart.LEGACY = 1\n" + asked}},
			isExplained: true,
		},
		"a field that the product writes in a new place": {
			message: "assert False", isExplained: true,
			swaps: []swap{{"cart.py", "    if percent", "    out['total'] = 1\n    if percent"}, {tests, asked, "    want['total'] = 1\n" + asked}},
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
			if got := a.explains(f); got != c.isExplained {
				t.Errorf("explained = %v, want %v", got, c.isExplained)
			}
		})
	}
}

func TestOnlyAssertionsCountInPlainOutput(t *testing.T) {
	for output, want := range map[string]string{
		"ERROR: test_a (m.T)\nAttributeError: no x\nFAIL: test_b (m.T)\nAssertionError: 1 != 2\n": "[test_b (m.T)]",
		"--- FAIL: TestA (0.00s)\n    a_test.go:3: got 1\n--- FAIL: TestB (0.01s)\npanic: nil\n":  "[TestA]",

		"____ test_a ____\nE   assert 1 == 2\n____ test_b ____\nE   KeyError: 1\n": "[test_a]",
		"  ● cart › adds\n\n    expect(received).toBe(expected)\n":                 "[cart › adds]",
		"not ok 1 - adds\n  error: 'x is not a function'\n  name: 'TypeError'\n":   "",
		"./a_test.go:3:2: undefined: Left\nFAIL\ta [build failed]\n":               "",
		"\n": "[]",
	} {
		got := ""
		for _, f := range trialOf(suite.Observation{ExitCode: 1, Output: output}).failures {
			got += "[" + f.id + "]"
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}
