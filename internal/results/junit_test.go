package results

import "testing"

func TestJUnit(t *testing.T) {
	suite := func(attributes, tests string) string {
		return "<testsuite " + attributes + ">" + tests + "</testsuite>"
	}
	jest := func(suites string) string { return `<testsuites name="jest tests">` + suites + "</testsuites>" }
	checkSamples(t, []sample{
		{
			text: suite(`name="pytest" tests="4"`, `<testcase classname="m.A" name="t[a b]"/>
				<testcase classname="m.B" name="t[a b]"><failure/></testcase>
				<testcase classname="m" name="s"><skipped/></testcase>
				<testcase classname="m" name="e"><error message="fixture"/></testcase>`),
			want: `m.A::t[a b] true; m.B::t[a b] false; m::e error (left out 1 skipped test: "m::s")`,
		},
		{text: suite(`name="pytest" tests="1"`, `<testcase name="t"/><testcase name="t"/>`), want: "t false; t true"},
		{text: suite(`name="evals" tests="1"`, `<testcase name="t"/><testcase name="t"/>`),
			want: "evals::t false; evals::t true"},
		{
			text: suite("", `<testcase name="a"><skipped type="pytest.xfail" message="flaky"/></testcase>
				<testcase name="b"><skipped type="pytest.xfail" message="[NOTRUN] hangs"/></testcase>`),
			want: `a false (left out 1 skipped test: "b")`,
		},
		{text: suite(`name="pytest" tests="2"`, `<testcase name="t"/><testcase name="t"/>`), want: "t true; t true"},
		{
			text: suite(`name="x.T"`, `<testcase classname="x.T" name="a"><flakyFailure/><flakyError/></testcase>
				<testcase classname="x.T" name="b"><failure/><rerunFailure/></testcase>`),
			want: "x.T::a false; x.T::a error; x.T::a true; x.T::b false; x.T::b false",
		},
		{text: suite(`name="m/p"`, `<testcase classname="m/p" name="TestA/x"><failure message="Failed"/></testcase>`),
			want: "m/p::TestA/x false"},
		{
			text: suite("", `<testcase name="TestA"><failure/></testcase><testcase name="TestA/x"/>
				<testcase name="TestA/x/1"/><testcase name="TestA/y"><failure/></testcase>`),
			want: "TestA/x/1 true; TestA/y false",
		},
		{text: suite("", `<testcase name="TestA/x"/><testcase name="TestA"><failure/></testcase>`),
			want: "TestA/x true; TestA false"},
		{
			text: suite(`name="A" tests="1"`,
				`<testcase classname="B x" name="B x" time="0.1"/><testcase classname="B y" name="B y" time="0"/>`),
			want: `B x true (left out 1 skipped test: "B y")`,
		},
		{
			text: jest(suite(`name="A" tests="1"`,
				`<testcase classname="B x" name="B x" time="0.1"/><testcase classname="B y" name="B y" time="0"/>`)),
			want: `B x true (left out 1 skipped test: "B y")`,
		},
		{text: jest(suite(`name="a.test.ts" tests="1"`, `<testcase classname=" x" name=" x" time="0"/>`)),
			want: "a.test.ts::x true"},
		{text: suite("", `<testcase name="t"><properties><property name="scores.f" `+
			`value="0.5"/></properties></testcase>`), want: "t true [f:0.5]"},
		{text: suite(`name="s"`, `<error message="no database"/>`), want: "s::(suite) error"},
		{text: suite(`name="m/p"`, `<testcase classname="" name="TestMain"><failure/></testcase>`),
			want: "m/p::TestMain error held"},
		{text: suite("", `<testcase name="test_a"><error message="collection failure"/></testcase>`),
			want: "test_a error held"},
		{text: suite("", ""), refusal: "no tests"},
		{text: suite("", `<testcase name="t"><skipped/></testcase>`), refusal: "every test was skipped"},
		{text: suite(`errors="1"`, `<testcase name="t"/>`), refusal: "that no test has"},
		{text: suite("", `<testcase/>`), refusal: "no name"},
		{text: `<testsuite><testcase name="t"/>`, refusal: "invalid XML"},
		{text: `<?xml version="1.0"?><coverage/>`, refusal: "not JUnit's"},
	})
}
