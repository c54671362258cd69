package hazard

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// samples holds code by file extension. ´ stands for a backtick.
type samples map[string][]string

func parse(extension, text string) *source.File {
	if extension == "go" {
		text = "package p\nfunc f() {\n" + text + "\n}"
	}
	return source.Parse("app."+extension, []byte(strings.ReplaceAll(text, "´", "`")+"\n"))
}

func expectHits(t *testing.T, rule change.Scan, want int, all samples) {
	t.Helper()
	for extension, texts := range all {
		for _, text := range texts {
			if hits := rule(parse(extension, text), 0); len(hits) != want {
				t.Errorf("%s: %d hits, want %d, in:\n%s", extension, len(hits), want, text)
			}
		}
	}
}

func TestDynamicEval(t *testing.T) {
	expectHits(t, DynamicEval, 1, samples{
		"py": {`eval(text)`, `exec(f"x = {v}", env)`, `eval("1+" + x)`, "def a():\n  s = '1'\ndef b(s):\n  eval(s)",
			"if eval(x):\n  pass"},
		"js": {`eval(text)`, `new Function("a", body)`, `window.eval(´f(${x})´)`, `y = ok ? eval(x) : 0`},
		"ts": {`const v: number = eval(text as string)`},
	})
	expectHits(t, DynamicEval, 0, samples{
		"py": {`model.eval()`, `ast.literal_eval(x)`, `eval("1 + 1")`, `# eval(x)`, `s = "eval(x)"`,
			"class A:\n  def eval(self, x): pass", "def eval(x): pass\neval(y)", "s = '1'\neval(s)"},
		"js": {`regex.exec(x)`, `exec(x)`, `class A { eval(x) { return x } }`, `Function("return this")()`,
			`redis?.eval(script)`},
		"ts": {`interface A { eval(x: string): void }`, `let f: Function`},
		"go": {`eval(x)`},
	})
}

func TestShellInjection(t *testing.T) {
	const imports = "import {exec, execSync, spawn} from 'node:child_process'\n"
	expectHits(t, ShellInjection, 1, samples{
		"py": {`subprocess.run(cmd, shell=True)`, `run("ls", shell=True)`, `os.system("rm " + p)`,
			"c = f'rm {p}'\nos.popen(c)", "from os import system\nsystem('rm %s' % p)",
			`subprocess.run(["sh", "-c", f"rm {p}"])`},
		"js": {imports + `exec(´rm ${p}´)`, imports + `spawn("rm", [p], {shell: true})`,
			"const cp = require('child_process')\ncp.execSync('rm ' + p)", `require("child_process").exec("rm " + p)`},
		"ts": {imports + `execSync("rm " + p)`},
		"go": {`exec.Command("sh", "-c", "rm "+p)`,
			"c := fmt.Sprintf(\"rm %s\", p)\nexec.CommandContext(ctx, \"/bin/bash\", \"-c\", c)"},
	})
	expectHits(t, ShellInjection, 0, samples{
		"py": {`subprocess.run(["rm", p], shell=False)`, `os.system("clear")`, `os.system("rm " + shlex.quote(p))`,
			`User(shell=True)`, `def run(c, shell=True): pass`, `os.system(f"kill {pid:d}")`},
		"js": {imports + `exec("ls")`, imports + `re.exec("a" + b)`, imports + `spawn("rm", [p])`, imports +
			`spawn("npm", ["test"], {shell: true})`, `exec("a" + b)`},
		"ts": {imports + `execSync(´ls ${ROOT}´)`},
		"go": {`exec.Command("git", "-c", "user.name="+n)`, `exec.Command("sh", "-c", "ls")`,
			`exec.Command("sh", "-c", script)`, `exec.Command("sh", "-c", "rm $1", "sh", "./"+p)`},
	})
}

func TestSQLInjection(t *testing.T) {
	expectHits(t, SQLInjection, 1, samples{
		"py": {
			`db.execute("SELECT a FROM t WHERE id = " + x)`, `q = f"select a, b from t where n = '{n}'"`,
			`q = "DELETE FROM t WHERE n = '%s'" % n`,
			`q = "UPDATE t SET a = {}".format(a)`, "q = ('SELECT a '\n  'FROM t '\n  f'WHERE n = {n}')",
			"q = 'SELECT a FROM t'\nq += ' WHERE n = ' + n\nq += ' LIMIT 1'",
			"Q = 'SELECT a FROM t WHERE n = %s'\ndb.execute(Q % n)",
			"q = f'''\n  INSERT INTO t (a)\n  VALUES ({a})\n'''",
		},
		"js": {`db.query(´SELECT * FROM t WHERE id = ${req.params.id}´)`, `q = "DROP TABLE " + name`},
		"ts": {"function f(n: string) { return ´select * from t where n = '${n}'´ }"},
		"go": {`db.Query(fmt.Sprintf("SELECT a FROM t WHERE n = '%s'", n))`,
			"db.Query(´SELECT a FROM t WHERE n = ´ +\n n)"},
	})
	expectHits(t, SQLInjection, 0, samples{
		"py": {
			`db.execute("SELECT a FROM t WHERE n = %s", (n,))`, `"Select a file from " + d`,
			`f"select one from {choices}"`, `f"Delete from {place}?"`,
			`"SELECT a " + "FROM t"`, `f"SELECT a FROM {TABLE}"`,
			`"SELECT a FROM t WHERE n IN (%s)" % ",".join("?" * len(ns))`,
			"qs = ','.join('?' for _ in ns)\nq = f'SELECT a FROM t WHERE n IN ({qs})'",
			`f"DELETE FROM users failed: {e}"`, `f"INSERT INTO users failed: {e}"`,
		},
		"js": {`sql´SELECT a FROM t WHERE n = ${n}´`, `q = ´SELECT a FROM t ORDER BY a ${up ? "ASC" : "DESC"}´`,
			`q = ´SELECT a FROM t WHERE n IN (${ns.map(() => "?").join(",")})´`},
		"ts": {`db.$queryRaw<Row[]>´SELECT a FROM t WHERE n = ${n}´`},
		"go": {
			`db.Query("SELECT a FROM t WHERE n = $1", n)`, `q := fmt.Sprintf("SELECT a FROM t LIMIT %d", n)`,
			"const columns = \"a, b\"\nq := \"SELECT \" + columns + \" FROM t\"",
			`q := "SELECT a FROM t WHERE n IN (" + strings.Join(placeholders, ",") + ")"`,
			"q := \"SELECT \" + columns + \" FROM t\"\n}\nconst columns = \"a, b\"\nfunc g() {",
			"q := \"SELECT a FROM \" + table\n}\nconst (\ntable = \"t\"\n)\nfunc g() {",
		},
	})
}

func TestHTMLInjection(t *testing.T) {
	expectHits(t, HTMLInjection, 1, samples{
		"py": {`mark_safe(f"<b>{name}</b>")`, `Markup("<b>%s</b>" % name)`},
		"js": {`el.innerHTML = name`, `el.outerHTML += ´<b>${escapeHtml(a)}${b}</b>´`,
			`el.insertAdjacentHTML("beforeend", row)`, `document.write("<b>" + x)`, `el.innerHTML = unescape(x)`,
			`el.innerHTML = unsanitized`},
		"tsx": {`const a = <div dangerouslySetInnerHTML={{ __html: props.body }} />`},
		"go":  {`_ = template.HTML(body)`},
	})
	expectHits(t, HTMLInjection, 0, samples{
		"py": {`mark_safe("<br>")`, `Markup("<b>{}</b>").format(name)`, `mark_safe(f"<b>{escape(name)}</b>")`},
		"js": {"el.innerHTML = ''\nshow(x)", `el.innerHTML = DOMPurify.sanitize(x)`, `el.innerHTML === x`,
			`el.textContent = x`, `el.innerHTML = ok ? "<b>" : "<i>"`,
			`el.innerHTML = xs.map(x => ´<li>${esc(x)}</li>´).join("")`},
		"tsx": {`const a = <div dangerouslySetInnerHTML={{ __html: sanitize(body) }} />`,
			"const h: string = sanitize(x)\nel.innerHTML = h"},
		"go": {`_ = template.HTML("<br>")`, `_ = template.HTML(policy.Sanitize(body))`,
			`_ = template.HTML(template.HTMLEscapeString(s))`},
	})
}

func TestWeakCrypto(t *testing.T) {
	expectHits(t, WeakCrypto, 1, samples{
		"py": {`hashlib.md5(b)`, `hashlib.new("sha1")`, "from hashlib import sha1\nsha1(b)", `AES.new(k, AES.MODE_ECB)`,
			`requests.get(u, verify=False)`, `ctx.verify_mode = ssl.CERT_NONE`},
		"js": {`crypto.createHash("md5")`, `createCipheriv("aes-128-ecb", k, null)`,
			`process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"`},
		"ts": {`new Agent({rejectUnauthorized: false})`},
		"go": {`md5.Sum(b)`, `des.NewCipher(k)`, `_ = tls.Config{InsecureSkipVerify: true}`},
	})
	expectHits(t, WeakCrypto, 0, samples{
		"py": {`hashlib.md5(b, usedforsecurity=False)`, `hashlib.sha256(b)`, `commit.sha1()`, `load(p, verify=False)`},
		"js": {`createHash("sha256")`, `log("md5")`},
		"ts": {`new Agent({rejectUnauthorized: true})`},
		"go": {`sha256.Sum256(b)`, `_ = tls.Config{InsecureSkipVerify: flag}`, `// md5.Sum(b)`},
	})
}

func TestRegexBlowup(t *testing.T) {
	expectHits(t, RegexBlowup, 1, samples{
		"py": {`re.compile(r"(a+)+$")`, `re.fullmatch("(\\w+\\s?)*", s)`, `re.compile(r"( a+ )+ \Z  # end", re.X)`},
		"js": {`x = /(a+)+$/i`, `new RegExp("(\\d+)*x")`},
		"ts": {`const x: RegExp = /^(\w+\s?)*$/`},
	})
	expectHits(t, RegexBlowup, 0, samples{
		"py": {`re.compile(r"(ab+)+$")`, `print("(a+)+$")`, `re.escape("(a+)+$")`},
		"js": {`x = /(\d+\.)+$/`, `x = "(a+)+$"`},
		"ts": {`const x = (a + b) / (c + d) / 2`},
		"go": {"regexp.MustCompile(´(a+)+$´)"},
	})
}

func TestBlowsUp(t *testing.T) {
	for want, patterns := range map[bool][]string{
		true: {`(a+)+$`, `(?:a+)+$`, `(a*)*b`, `(\w+\s?)*$`, `(a|aa)+$`, `(\w|\d)+$`, `(a|a)*$`, `(.*,)*x`,
			`"([^"]|\\.)*"`, `(a{1,3})+$`, `(x+x+)+y`},
		false: {
			`(a+)+`, `(\d+\.)+$`, `"(?:[^"\\]|\\.)*"`, `(ab+)+$`, `(a++)+$`, `(?>a+)+$`, `(a|ab)+$`, `([0-9a-f]{2})+$`,
			`^[a-z]+(-[a-z]+)*$`, `(\w+\b\s*)+$`, `(.|\n)*x`, `(a+){2}$`, `(`, `((a{30}){30})+$`,
		},
	} {
		for _, pattern := range patterns {
			if got := blowsUp(pattern); got != want {
				t.Errorf("blowsUp(%s) = %v", pattern, got)
			}
		}
	}
}

var rules = []change.Scan{DynamicEval, ShellInjection, SQLInjection, HTMLInjection, WeakCrypto, RegexBlowup}

func TestHalfWrittenCodeGivesHitsOnRealLines(t *testing.T) {
	pieces := strings.Split(`eval(|os.system(|re.compile(|RegExp(|a.innerHTML =|fmt.Sprintf(|hashlib.md5(|`+
		`from os import |require("child_process")|.spawn(|`+
		`"SELECT a FROM "|f"{|´${|´|"|/|q|q =|q +=|+|%|?|:|,|.|.format(|.join(|.map(|=>|(|)|)|)|[|]|{|}| if |`+
		` else |`+"\n", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 20000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		f := parse([]string{"py", "js", "go"}[n%3], text.String())
		for _, rule := range rules {
			for _, hit := range rule(f, 0) {
				if hit.Line < 1 || hit.Line > len(f.Lines) {
					t.Fatalf("hit on line %d of %q", hit.Line, text.String())
				}
			}
		}
	}
}

func BenchmarkRules(b *testing.B) {
	f := parse("js", strings.Repeat("q = 'SELECT a FROM t WHERE n = ' + n\nq += q\nel.innerHTML = "+
		"´<b>${q}</b>´\nshow(/(ab+)+$/)\n", 1000))
	for b.Loop() {
		for _, rule := range rules {
			rule(f, 0)
		}
	}
}
