package hazard

import (
	"strings"
	"testing"
)

// Each sample is safe with a constant in the place of §, and an injection with an argument there.
func TestSQLFromConstantsIsSafe(t *testing.T) {
	for extension, texts := range (samples{
		"py": {
			"for t in ('a', §):\n  db.execute(f'DROP TABLE {t}')",
			"tables = ['a', §]\nfor t in sorted(tables):\n  db.execute('DELETE FROM ' + t)",
			"for c, kind in [(§, 'TEXT')]:\n  db.execute(f'ALTER TABLE t ADD {c} {kind}')",
			"w: list[str] = []\nif a:\n  w.append(§)\nw.append('b = ?')\ndb.execute('SELECT a FROM t WHERE ' + ' AND " +
				"'.join(w), args)",
			"w = ['1']\nw.extend([§])\nc = ' WHERE ' + ' AND '.join(w) if w else ''\nq = f'SELECT a FROM t {c}'",
			"s = ', '.join(f'{c} = ?' for c in ('a', §))\nq = f'UPDATE t SET {s}'",
			"by = {§: value}\nfor k, v in by.items():\n  db.execute(f'SELECT a FROM t WHERE {k} = ?', [v])",
			"by = {}\nby[§] = 1\nfor k in by:\n  db.execute(f'SELECT a FROM t WHERE {k} = 1')",
		},
		"ts": {
			"for (const t of ['a', §] as const) { db.exec(´DROP TABLE ${t}´) }",
			"const ts = ['a', §]\nts.forEach(t => db.exec(´DROP TABLE ${t}´))",
			"const w: string[] = []\nif (a) w.push(´${§} = $${i++}´)\ndb.query(´SELECT a FROM t WHERE ${w.join(' AND " +
				"')}´, args)",
			"const s = ['a', §].map(c => ´${c} = ?´).join(', ')\nq = ´UPDATE t SET ${s}´",
		},
		"go": {
			`for _, t := range []string{"a", §} { db.Exec("DROP TABLE " + t) }`,
			"ts := []string{§}\nfor _, t := range ts {\ndb.Exec(fmt.Sprintf(\"DROP TABLE %s\", t))\n}",
			"var w []string\nif a {\nw = append(w, §)\n}\ndb.Query(\"SELECT a FROM t WHERE \"+strings.Join(w, " +
				"\" AND \"), args...)",
			"w := make([]string, 0)\nw = append(w, fmt.Sprintf(\"%s = $%d\", §, " +
				"n))\nq := \"UPDATE t SET \" + strings.Join(w, \",\")",
		},
	}) {
		for _, text := range texts {
			expectHits(t, SQLInjection, 0, samples{extension: {strings.ReplaceAll(text, "§", `"b"`)}})
			expectHits(t, SQLInjection, 1, samples{extension: {strings.ReplaceAll(text, "§", "given")}})
		}
	}
	expectHits(t, SQLInjection, 1, samples{
		"py": {
			"for t in ('a',):\n  pass\ndef f(t):\n  db.execute(f'DROP TABLE {t}')",
			"for k in request.GET:\n  q = f'SELECT a FROM t WHERE {k} = 1'",
			"for k, v in {'a': given}.items():\n  q = f'SELECT a FROM t WHERE {k} = {v}'",
		},
		"js": {"for (const t of [...given]) db.exec(´DROP TABLE ${t}´)"},
		"go": {"var ts []string\nread(&ts)\nfor _, t := range ts { db.Exec(\"DROP TABLE \" + t) }"},
	})
}
