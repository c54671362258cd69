package rules

import (
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

const fires, quiet = 1, 0

type scanCase struct {
	want       int
	path, text string
}

func checkScan(t *testing.T, scan change.Scan, cases []scanCase) {
	t.Helper()
	for _, c := range cases {
		if source.LanguageOf(c.path) == source.Go {
			c.text = "package a\n" + c.text
		}
		if hits := scan(source.Parse(c.path, []byte(c.text)), 0); len(hits) != c.want {
			t.Errorf("%q: got %v, want %d", c.text, hits, c.want)
		}
		for cut := range len(c.text) {
			half := source.Parse(c.path, []byte(c.text[:cut]))
			for _, hit := range scan(half, 0) {
				if hit.Line < 1 || hit.Line > len(half.Lines) {
					t.Errorf("%q: no line %d", c.text[:cut], hit.Line)
				}
			}
		}
	}
}

func TestTodo(t *testing.T) {
	checkScan(t, Todo, []scanCase{
		{fires, "a.go", "// TODO(sam): read UTF-16"},
		{fires, "a.py", "x = 1  # noqa # FIXME later"},
		{fires, "a.js", "/*\n * Works for now. HACK: sleeps\n */"},
		{fires, "a.ts", "// todo: finish"},
		{quiet, "a.go", "// Uses context.TODO() and lists each TODO comment."},
		{quiet, "a.go", "// TODO(#12): later"},
		{quiet, "a.py", "# TODO: drop after\n# https://example.com/1"},
		{quiet, "a.py", "x = '# TODO: text'"},
		{quiet, "a.js", "// XXX-XX-XXXX is the format"},
		{quiet, "a.ts", "// TODO: PROJ-12\n// todo items are sorted"},
	})
}

func TestStub(t *testing.T) {
	checkScan(t, Stub, []scanCase{
		{fires, "a.go", `func (s *S) f() { panic("not implemented") }`},
		{fires, "a.py", "def f():\n  '''Doc.'''\n  raise NotImplementedError"},
		{fires, "a.py", "class A:\n  def f(self):\n    raise NotImplementedError('not yet')"},
		{fires, "a.js", "const f = () => { throw new Error('TODO') }"},
		{fires, "a.ts", "class A {\nf(): void {\nthrow new Error('Method not implemented.')\n}\n}"},
		{fires, "a.py", "def f():\n  raise NotImplementedError  # for subclasses"},
		{fires, "a.py", "class A:\n  def g(self):\n    return h()\n  def f(self):\n    raise NotImplementedError"},
		{fires, "a.py", "def f():\n  # TODO(#12): later\n  pass"},
		{fires, "a.ts", "function f() {\nreturn [] // placeholder\n}"},
		{fires, "a.go", `func f() (int, error) { return 0, errors.New("not implemented") }`},
		{fires, "A.java", `class A { int f() { throw new UnsupportedOperationException("Unimplemented method 'f'"); ` +
			`} }`},
		{fires, "A.java", "class A { A f() {\n// TODO Auto-generated method stub\nreturn null;\n} }"},
		{fires, "a.kt", "fun f(): Int = TODO()"},
		{fires, "a.rs", "fn f(a: A) { match a { B => todo!(), _ => g() } }"},
		{fires, "a.rs", "fn f() { unimplemented!() }"},
		{fires, "a.rb", "def f\n  raise NotImplementedError\nend"},
		{fires, "A.cs", "class A { int F() => throw new System.NotImplementedException(); }"},
		{fires, "A.cs", "class A { public int F => throw new NotImplementedException(); }"},
		{quiet, "A.java", "class A { void remove() { throw new UnsupportedOperationException(); } void close() {} }"},
		{quiet, "a.rb", "def f(a)\n  raise NotImplementedError unless a\n  g\nend"},
		{quiet, "a.rb", "class Base\n  def f\n    raise NotImplementedError\n  end\nend"},
		{quiet, "a.py", "class A(Protocol):\n  def f(self): ..."},
		{quiet, "a.go", `func f() string { return "todo" }`},
		{quiet, "a.go", "func f() {\nif x {\npanic(\"not implemented\")\n}\npanic(\"unreachable\")\n}"},
		{quiet, "a.go", "//go:build !linux\nfunc f() { panic(\"not implemented\") }"},
		{quiet, "a_windows.go", `func f() { panic("not implemented") }`},
		{quiet, "a.py", "class A:\n  def f(self):\n    raise NotImplementedError()"},
		{quiet, "a.py", "@singledispatch\ndef f(x):\n  raise NotImplementedError"},
		{quiet, "a.py", "def f(x):\n  if x:\n    return 1\n  raise NotImplementedError"},
		{quiet, "a.js", "function f() { throw new Error('not implemented on Windows') }"},
		{quiet, "a.ts", "abstract class A { f() { throw new Error('not implemented') } }"},
	})
}
