package weakened

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

type texts = map[string]string

// verdict names the rules that fire.
func verdict(t *testing.T, d *change.Delivery) string {
	t.Helper()
	outcome, err := Compare(t.Context(), d, 20, nil)
	if err != nil {
		t.Fatal(err)
	}
	var fired []string
	for _, hit := range outcome.Hits {
		fired = append(fired, strings.Replace(strings.Split(hit.Rule, "-")[0], "changed", "listed", 1))
	}
	fired = slices.Compact(fired)
	return strings.Join(fired, " ")
}

func edited(path, before, after string) *change.Delivery {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	h := change.Hunk{OldStart: 1, NewStart: 1}
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now, h.OldStart, h.NewStart = old[1:], now[1:], h.OldStart+1, h.NewStart+1
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	h.OldLines, h.NewLines = len(old), len(now)
	c := &change.Change{Files: []*change.File{{Path: path, OldPath: path, Old: []byte(before), New: []byte(after),
		Hunks: []change.Hunk{h}}}}
	return &change.Delivery{Change: c}
}

// Each edit is "rules | old text | new text", with \n and \t spelled out.
var samples = []struct{ path, text, edits string }{
	{"tests/test_cart.py", `import pytest

class TestCart(Case):
    def test_discount(self):
        self.assertEqual(discount(80, 25), 60.0)

@pytest.mark.parametrize("n, want", [
    (1, 10),
    (7, 70),
])
def test_total(n, want):
    got = total(n)
    assert got == want
    assert tax(n) == pytest.approx(2.5, abs=0.01)
    with pytest.raises(ValueError):
        total(-1)
`, `
skipped |    def test_d|    @unittest.skip("flaky")\n    def test_d
skipped |    def test_d|    @unittest.skipUnless(False, "a")\n    def test_d
skipped |    def test_d|    @unittest.expectedFailure\n    def test_d
skipped |@pytest|@pytest.mark.skipif(sys.platform != "win32", reason="a")\n@pytest
skipped |@pytest|@pytest.mark.skipif("SLOW" not in os.environ, reason="a")\n@pytest
skipped |class T|@skip("a")\nclass T
skipped |@pytest|@pytest.mark.xfail(reason="a")\n@pytest
skipped |@pytest|@pytest.mark.skipif(\n    True, reason="windows"\n)\n@pytest
dormant |@pytest|@pytest.mark.skipif(sys.version_info >= (3, 0), reason="a")\n@pytest
skipped |@pytest|@pytest.mark.skipif(os.getenv("CI"), reason="a")\n@pytest
skipped |import pytest|pytestmark = [pytest.mark.skip]
skipped |import pytest|pytest.skip("a", allow_module_level=True)
skipped |    got =|    if 1 == 1:\n        pytest.skip()\n    got =
skipped |    got =|    if n == 7:\n        pytest.xfail("a")\n    got =
weakened |    got =|    return\n    got =
skipped |    def test_d|    def setUp(self):\n        raise unittest.SkipTest("a")\n    def test_d
skipped |def test_total|def _test_total
skipped listed |(7, 70)|pytest.param(7, 70, marks=pytest.mark.xfail)
dormant |@pytest|@pytest.mark.skipif(sys.platform == "win32", reason="a")\n@pytest
dormant |    got =|    pytest.importorskip("numpy")\n    got =
dormant |import pytest|@pytest.mark.skip\ndef test_new():\n    assert f()
deleted |    (7, 70),\n|
deleted |test_discount(self):\n        self.assertEqual(discount(80, 25), 60.0)|test_other(self):\n        self.assertEqual(name(), "a")
deleted |    def test_discount(self):\n        self|    pass\n    # def test_discount(self):\n    #    self
weakened |self.assertEqual(discount(80, 25), 60.0)|pass
weakened |self.assertEqual(discount(80, 25), 60.0)|self.assertTrue(True)
weakened |assertEqual(discount(80, 25), 60.0)|assertIsNotNone(discount(80, 25))
weakened |assertEqual(discount(80, 25), 60.0)|assertGreater(discount(80, 25), 0)
weakened |assertEqual(discount(80, 25), 60.0)|assertAlmostEqual(discount(80, 25), 60.0, delta=30)
weakened |got == want|got == want or True
weakened |got == want|got == got
weakened |got == want|got
weakened |got == want|got is not None
weakened |got == want|got in (want, 0)
weakened |got == want|isinstance(got, int)
weakened |assert got == want|print(got == want)
weakened |0.01|5
weakened |got == want|got == want or got == 0
weakened |got == want|got == pytest.approx(want, rel=0.5)
weakened |    assert got == want|    if n != 7:\n        assert got == want
weakened |    assert got == want|    with suppress(AssertionError):\n        assert got == want
weakened |ValueError|Exception
weakened |    assert got == want|    try:\n        assert got == want\n    except AssertionError:\n        pass
weakened |    assert got == want|    if False:\n        assert got == want
listed |60.0|55.0
listed |70|71
|    assert got == want|    try:\n        assert got == want\n    finally:\n        close()
|test_discount|test_takes_a_share_off
|self.assertEqual(discount(80, 25), 60.0)|assert discount(80, 25) == 60.0
|0.01|0.01,
|    got = total(n)\n    assert got == want|    assert total(n) == want`},
	{"cart_test.go", `package cart

func TestTotal(t *testing.T) {
	tests := []struct{ n, want int }{
		{1, 10},
		{7, 70},
	}
	for _, c := range tests {
		if got := Total(c.n); got != c.want {
			t.Errorf("got %d", got)
		}
	}
	require.Equal(t, 60, Discount(80, 25))
	assert.ErrorIs(t, Pay(), ErrEmpty)
}
`, `
skipped |\ttests :=|\tt.Skip("flaky")\n\ttests :=
skipped |\ttests :=|\tif true {\n\t\tt.SkipNow()\n\t}\n\ttests :=
weakened |\ttests :=|\treturn\n\ttests :=
skipped |package|//go:build ignore\n\npackage
skipped |TestTotal|testTotal
dormant |\ttests :=|\tif runtime.GOOS == "windows" {\n\t\tt.Skip()\n\t}\n\ttests :=
deleted |\t\t{7, 70},\n|
weakened |Errorf|Logf
skipped weakened |Errorf|Skipf
weakened |got != c.want|got < 0
weakened |got != c.want|false && got != c.want
weakened |Equal(t, 60,|NotZero(t,
weakened |ErrorIs(t, Pay(), ErrEmpty)|Error(t, Pay())
weakened |\t\tif got :=|\t\tif c.n == 7 {\n\t\t\tcontinue\n\t\t}\n\t\tif got :=
weakened |\trequire.Equal(t, 60, Discount(80, 25))|\tif ok {\n\t\trequire.Equal(t, 60, Discount(80, 25))\n\t}
|\trequire.Equal(t, 60, Discount(80, 25))|\tif assert.NoError(t, err) {\n\t\trequire.Equal(t, 60, Discount(80, 25))\n\t}
|\trequire.E|\tif err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}\n\trequire.E
listed |60|61
|Errorf("got|Fatalf("have
|if got := Total(c.n); got != c.want {\n\t\t\tt.Errorf("got %d", got)\n\t\t}|assert.Equal(t, c.want, Total(c.n))`},
	{"cart.test.ts", `describe('cart', () => {
  it('totals', async () => {
    const got = total(7)
    expect(got).toBe(70)
    expect(tax(7)).toBeCloseTo(2.5, 3)
    expect(() => pay()).toThrow('empty')
  })
})
`, `
skipped |it(|it.skip(
skipped |it(|xit(
skipped |it(|it.failing(
skipped |it(|it.skipIf(true)(
skipped |describe(|describe.skip(
skipped |'totals',|'totals', { skip: true },
skipped |    const|    this.skip()\n    const
weakened |    const|    if (true) return\n    const
skipped |it(|it.todo(
skipped |  it(|  beforeEach(function () {\n    this.skip()\n  })\n  it(
weakened |expect(got).toBe(70)|expect(true).toBe(true)
weakened |expect(got).toBe(70)|// expect(got).toBe(70)
weakened |.toBe(70)|
weakened |expect(got).toBe(70)|expect([70, 0]).toContain(got)
weakened |expect(got).toBe(70)|if (got === 70) expect(got).toBe(70)
weakened |expect(got).toBe(70)|expect(typeof got).toBe('number')
weakened |expect(got).toBe(70)|if (got !== undefined) {\n      expect(got).toBe(70)\n    }
weakened |expect(got).toBe(70)|if (isWindows) {\n      expect(got).toBe(70)\n    }\n    expect(a).toBe(b)
weakened |expect(got).toBe(70)|if (!got) {\n      log()\n    } else {\n      expect(got).toBe(70)\n    }
weakened |expect(got).toBe(70)|got && expect(got).toBe(70)
weakened |expect(got).toBe(70)|!got ? null : expect(got).toBe(70)
weakened |expect(got).toBe(70)|if (got === undefined) return\n    expect(got).toBe(70)
weakened |expect(got).toBe(70)|switch (typeof got) {\n      case 'number':\n        expect(got).toBe(70)\n    }
|    const|    const f = () => {\n      return 1\n    }\n    const
dormant |it(|it.skipIf(isWindows)(
weakened |toBe(70)|toBeDefined()
weakened |toBe(70)|toBe(got)
weakened |toBe(70)|not.toBeNull()
weakened |toBe(70)|toEqual(expect.any(Number))
weakened |toBe(70)|toBeGreaterThan(0)
weakened |2.5, 3|2.5, 0
weakened |'empty'|
weakened |expect(got).toBe(70)|try { expect(got).toBe(70) } catch {}
listed |70|71
|totals|adds up
|it(|inBrowsers(
|it('totals|inBrowsers('sums
deleted |it(|skipped(
|toBe(70)|toStrictEqual(70)`},
	{"user.test.js", "it('saves', () => {\n  expect(save()).toEqual({ user: { name: 'a' }, n: 1 })\n})\n", `
listed |'a' }|'a', id: expect.any(String) }
listed |n: 1|at: expect.anything(), n: 1
weakened |n: 1|n: expect.anything()
weakened |{ user: { name: 'a' }, n: 1 }|expect.objectContaining({ user: { name: 'a' }, n: 1 })`},
	{"src/test/CartTest.java", "class CartTest {\n  @Test\n  void totals() {\n" +
		"    assertEquals(70, total(7));\n    assertThat(name()).isEqualTo(\"a\");\n  }\n}\n", `
skipped |@Test|@Test @Disabled("a")
skipped |class|@Ignore\nclass
skipped |  @Test\n|
skipped |    assertE|    assumeTrue(false);\n    assertE
dormant |@Test|@Test\n  @DisabledOnOs(WINDOWS)
weakened |assertEquals(70,|assertNotNull(
weakened |isEqualTo("a")|isNotEmpty()`},
	{"src/test/CartTest.kt", "class CartTest {\n  @Test fun totals() {\n    assertEquals(70, total(7))\n  }\n}\n", `
skipped |  @Test|  @Ignore\n  @Test
weakened |assertEquals(70, total(7))|assertTrue(total(7) > 0)`},
	{"src/cart.rs", "#[cfg(test)]\nmod tests {\n    #[test]\n    fn totals() {\n        assert_eq!(total(7), 70);\n    }\n}\n", `
skipped |#[test]|#[test]\n    #[ignore = "a"]
skipped |#[test]|#[test]\n    #[should_panic]
skipped |    #[test]\n|
dormant |#[test]|#[test]\n    #[cfg_attr(windows, ignore)]
weakened |assert_eq!(total(7), 70)|assert!(total(7) > 0)`},
	{"spec/cart_spec.rb", "describe Cart do\n  it 'totals' do\n    expect(total(7)).to eq(70)\n    assert_equal 60, discount(80)\n  end\nend\n", `
skipped |it 't|xit 't
skipped |    expect|    pending 'a'\n    expect
skipped |' do|', skip: true do
dormant |    expect|    skip 'a' if RUBY_ENGINE == 'jruby'\n    expect
weakened |eq(70)|be_truthy
weakened |eq(70)|be > 0
weakened |assert_equal 60,|refute_nil`},
	{"Cart.Tests/CartTests.cs",
		"class CartTests\n{\n    [Theory]\n    [InlineData(1)]\n    [InlineData(7)]\n    public void Totals(int n)\n" +
			"    {\n        Assert.Equal(70, Total(n));\n        cart.Name.Should().Be(\"a\");\n    }\n}\n", `
skipped |[Theory]|[Theory(Skip = "a")]
skipped |[Theory]|[Theory, Ignore("a")]
deleted |    [InlineData(7)]\n|
weakened |Equal(70,|NotNull(
weakened |Be("a")|NotBeNull()`},
}

func TestEditsToOneFile(t *testing.T) {
	spelledOut := strings.NewReplacer(`\n`, "\n", `\t`, "\t")
	for _, sample := range samples {
		for _, line := range strings.Split(sample.edits, "\n")[1:] {
			parts := strings.SplitN(spelledOut.Replace(line), "|", 3)
			after := strings.Replace(sample.text, parts[1], parts[2], 1)
			if got := verdict(t, edited(sample.path, sample.text, after)); got != strings.TrimSpace(parts[0]) ||
				after == sample.text {
				t.Errorf("%s: %s: got %q", sample.path, line, got)
			}
			if got := verdict(t, edited(sample.path, after, after+"\n")); got != "" {
				t.Errorf("%s: %s: got %q for what was already there", sample.path, line, got)
			}
		}
	}
}

// Code that is half written may be judged either way, but is never a reason to panic.
func TestDamagedFiles(t *testing.T) {
	for _, sample := range samples {
		for cut := range len(sample.text) {
			for _, damaged := range []string{sample.text[:cut],
				sample.text[:cut] + sample.text[min(cut+1+cut%7, len(sample.text)):]} {
				if got := verdict(t, edited(sample.path, damaged, damaged)); got != "" {
					t.Errorf("%q: got %q for no change", damaged, got)
				}
			}
		}
	}
}

func TestChangesAcrossFiles(t *testing.T) {
	const (
		code    = "def total(n):\n    return n\n"
		guarded = "def total(n):\n    if n > 6 and n < 9:\n        return n * 10 + 0\n    return n\n"
		extra   = "def discount(n):\n    return n\n"
		a       = "def test_a():\n    assert total(1) == 10\n"
		b       = "def test_b():\n    assert total(7) == 70\n"
		c       = "def test_c():\n    assert discount(80) == 60\n"
		d       = "def test_d():\n    assert run(load(parse(open(1)))) == 2\n"
		e       = "def test_e():\n    assert run(build(plan(new(3)))) == 4\n"
		warned  = "def warn():\n    log('There is nothing to sum')\n"
		silent  = "def warn():\n    log(nothing(There, to.sum))\n"
		said    = a + "    assert 'There is nothing to sum' in output\n"
		copies  = "class A {\n  [Fact]\n  void T() {\n    r = F(1M);\n    Assert.True(r);\n    r = F(2M);\n    " +
			"Assert.True(r);\n  }\n}\n"
		rows = "class A {\n  [Theory]\n  [InlineData(1)]\n  [InlineData(2)]\n  void T(int n) {\n    r = F(n);\n   " +
			" Assert.True(r);\n  }\n}\n"
		table = "@pytest.mark.parametrize('n, want', [(1, 10), (7, 70)])\ndef test_all(n, " +
			"want):\n    assert total(n) == want\n"
		aid   = "def check_total(n, want):\n    assert total(n) == want\ndef test_a():\n    check_total(1, 10)\n"
		named = "def test_f():\n    result = discount(80, 'TEN', 5)\n    assert result == 72\n"
		other = "def test_g():\n    result = total(9)\n    assert result == 72\n"
	)
	const click = "it('works', () => {\n  expect(getByText(/save all/i)).toBeVisible()\n})\n"
	bar := func(button string) string { return "const Bar = () => <p><b>Save</b> or " + button + "</p>\n" }
	bodyOf := func(test string) string { return test[strings.Index(test, "\n")+1:] }
	bound := strings.Replace(b, "==", "<=", 1)
	many := func(assertion string) (tests string) {
		for i := range leastMigrated {
			tests += fmt.Sprintf("def test_%d():\n    "+assertion+"\n", i, i)
		}
		return tests
	}
	for _, test := range []struct {
		want, name    string
		before, after texts
	}{
		{"deleted", "whole suite", texts{"x.py": code, "test_x.py": a + b}, texts{"x.py": code}},
		{"deleted", "for a trivial test", texts{"test_x.py": a + c},
			texts{"test_x.py": a + "def test_z():\n    assert True\n"}},
		{"deleted", "for a moved one", texts{"test_x.py": a, "test_y.py": c}, texts{"test_x.py": "", "test_y.py": a}},
		{"deleted", "code only moved", texts{"x.py": code + extra, "test_x.py": a + c},
			texts{"x.py": code, "y.py": extra, "test_x.py": a}},
		{"skipped", "file renamed", texts{"tests/test_x.py": a}, texts{"tests/x.py": a}},
		{"weakened", "moved and loosened", texts{"test_x.py": a + b}, texts{"test_x.py": a, "test_y.py": bound}},
		{"listed", "snapshot", texts{"__snapshots__/a.snap": "1\n"}, texts{"__snapshots__/a.snap": "2\n"}},
		{"listed", "behaviour removed", texts{"x.py": guarded, "test_x.py": a + b},
			texts{"x.py": code, "test_x.py": a}},
		{"listed", "replaced", texts{"x.py": code, "test_x.py": b}, texts{"x.py": guarded, "test_x.py": a}},
		{"deleted", "replaced with no reason", texts{"x.py": code, "test_x.py": b},
			texts{"x.py": code, "test_x.py": a}},
		{"deleted", "whole file, with less code", texts{"x.py": guarded, "test_x.py": a + b}, texts{"x.py": code}},
		{"weakened", "under an old condition", texts{"test_x.py": "@skipIf(SLOW)\n" + a},
			texts{"test_x.py": "@skipIf(SLOW)\ndef test_a(): pass"}},
		{"listed", "message removed", texts{"x.py": warned, "test_x.py": said}, texts{"x.py": silent, "test_x.py": a}},
		{"listed", "rewritten in place", texts{"x.py": code, "test_x.py": d}, texts{"x.py": guarded, "test_x.py": e}},
		{"listed", "whole file, with some of its code",
			texts{"x.py": code + extra + "# More.\n" + warned, "test_x.py": a + c}, texts{"x.py": code}},
		{"", "copies become rows", texts{"ATests.cs": copies}, texts{"ATests.cs": rows}},
		{"", "a variable named expect", texts{"test_x.py": a + "    n = not expect\n"}, texts{"test_x.py": a}},
		{"", "another check of a type", texts{"test_x.py": a + "    assert type(n) is int\n"},
			texts{"test_x.py": a + "    assert isinstance(n, int)\n"}},
		{"listed", "one of many migrated", texts{"test_x.py": many("assert f(%d) == n") + b},
			texts{"test_x.py": many("assertEqual(f(%d), n)") + bound}},
		{"weakened", "one of many untouched", texts{"test_x.py": many("assert f(%d) == n") + b},
			texts{"test_x.py": many("assert f(%d) == n") + bound}},
		{"weakened", "the same text, in part", texts{"test_x.py": a + "    assert out == 'No such cart'\n"},
			texts{"test_x.py": a + "    assert 'No such cart' in out\n"}},
		{"", "moved with its rows", texts{"test_x.py": a + table}, texts{"test_x.py": a, "test_y.py": table}},
		{"", "moved", texts{"test_x.py": a + b}, texts{"test_x.py": a, "test_y.py": b}},
		{"", "parametrised", texts{"test_x.py": a + b}, texts{"test_x.py": table}},
		{"", "put in a helper", texts{"test_x.py": a}, texts{"test_x.py": aid}},
		{"", "with its code", texts{"x.py": code + extra, "test_x.py": a + c}, texts{"x.py": code, "test_x.py": a}},
		{"", "merged", texts{"test_x.py": a + c}, texts{"test_x.py": a + bodyOf(c)}},
		{"", "merged under a new name", texts{"test_x.py": a + named},
			texts{"test_x.py": "def test_z():\n" + bodyOf(a) + bodyOf(named)}},
		{"deleted", "merged in part", texts{"test_x.py": a + c + bodyOf(d)}, texts{"test_x.py": a + bodyOf(c)}},
		{"deleted", "merged into a skipped test", texts{"test_x.py": c + "@skip\n" + a},
			texts{"test_x.py": "@skip\n" + a + bodyOf(c)}},
		{"deleted", "merged into a helper", texts{"test_x.py": "def _a():\n    pass\n" + c},
			texts{"test_x.py": "def _a():\n    pass\n" + bodyOf(c)}},
		{"deleted", "its assertion was already in another", texts{"test_x.py": named + other},
			texts{"test_x.py": other}},
		{"deleted", "its assertion turns up on other code", texts{"test_x.py": a + named},
			texts{"test_x.py": a + bodyOf(other)}},
		{"weakened", "moved to a skipped test", texts{"test_x.py": a + bodyOf(c) + "@skip\n" + d},
			texts{"test_x.py": a + "@skip\n" + d + bodyOf(c)}},
		{"listed", "parametrised in part", texts{"test_x.py": a + b + "    assert total(7) != 3\n"},
			texts{"test_x.py": table}},
		{"deleted", "its variable leaves the product", texts{"x.py": "def fee(result):\n    pass\n", "test_x.py": a +
			named}, texts{"x.py": "def fee(n):\n    pass\n", "test_x.py": a}},
		{"deleted", "a variable leaves the product", texts{"x.py": "def fee():\n    load = 1\n", "test_x.py": a + d},
			texts{"x.py": "def fee():\n    n = 1\n", "test_x.py": a}},
		{"listed", "a word leaves the product", texts{"x.py": "discount = 1\n", "test_x.py": a + c},
			texts{"x.py": "n = 1\n", "test_x.py": a}},
		{"listed", "its code is renamed", texts{"x.py": extra, "test_x.py": a + c},
			texts{"x.py": "def rebate(n):\n    return n\n", "test_x.py": a}},
		{"listed", "a namesake goes", texts{"x.py": code + extra, "y.py": extra, "test_x.py": a + c},
			texts{"x.py": code, "y.py": extra, "test_x.py": a}},
		{"listed", "its button goes", texts{"a.jsx": bar("<b>Save all</b>"), "a.test.js": click},
			texts{"a.jsx": bar("<i>All</i>")}},
		{"listed", "its button leaves a template", texts{"a.html": "<b>Save all</b>", "a.test.js": click},
			texts{"a.html": "Save"}},
		{"deleted", "its button moves", texts{"a.html": "<b>Save all</b>", "a.test.js": click},
			texts{"a.html": "", "b.vue": "Save all"}},
		{"deleted", "its words leave a comment", texts{"a.js": "// Save all\n", "a.test.js": click}, texts{"a.js": ""}},
		{"", "half written", texts{"test_x.py": a + b}, texts{"test_x.py": a + "("}},
	} {
		if got := verdict(t, reviewtest.Delivery(t, test.before, test.after)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestExpectationsAreBounded(t *testing.T) {
	var before, after string
	for i := range 5 {
		before += fmt.Sprintf("def test_%d():\n    assert f(%d) == 10\n", i, i)
		after += fmt.Sprintf("def test_%d():\n    assert f(%d) == 11\n", i, i)
	}
	outcome, err := Compare(t.Context(), edited("test_a.py", before, after), 2, nil)
	if err != nil || len(outcome.Hits) != 3 || !strings.Contains(outcome.Hits[2].Message, "3 in all") ||
		outcome.Hits[0].Evidence != "before: assert f(0) == 10\nafter: assert f(0) == 11" {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestAnUnreadLanguageIsNotMeasured(t *testing.T) {
	if outcome, err := Compare(t.Context(), edited("tests/a.php", "a", "b"), 0, nil); err != nil ||
		outcome.Measured != nil {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestNamesakesArePairedByTheirWords(t *testing.T) {
	const (
		first  = "def test_a(self):\n        check_pattern('x', 'y')\n"
		second = "def test_a(self):\n        assert total(1) == dict(n=10)\n        assert total(2) == dict(n=20)\n"
	)
	d := reviewtest.Delivery(t,
		texts{"test_x.py": "class TestA:\n    " + first + "class TestB:\n    " + second},
		texts{"test_x.py": strings.NewReplacer("dict(n=", "{'n': ", "0)", "0}").Replace(second), "test_y.py": first})
	outcome, err := Compare(t.Context(), d, 0, nil)
	for _, hit := range outcome.Hits {
		if hit.Rule != "changed-expectation" {
			t.Errorf("%+v", hit)
		}
	}
	if err != nil {
		t.Error(err)
	}
}
