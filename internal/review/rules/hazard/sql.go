package hazard

import (
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	sqlColumn  = `(distinct\s+)?[^\s,]+(\s+as\s+\S+)?`
	sqlColumns = sqlColumn + `(\s*,\s*` + sqlColumn + `)*`
	sqlTable   = `[^\s:]+(\s+(as\s+)?\w+)?`
	sqlFilter  = `\s+(where\s+(\x00|\(|\S+\s*([=<>!]|(not\s+)?(in\s*\(|like\s)))|order\s+by\s|group\s+by\s|limit\s|` +
		`(\w+\s+)?join\s)`
)

var (
	sqlSafe = lazyregexp.New(`(?i)quote|escape|sanitiz|placeholder|q_?marks|question_?marks|^(sql|Identifier)$`)
	sqlVerb = lazyregexp.New(`(?i)^\s*(select|insert|replace|update|delete|drop|alter|create|truncate|with)\b`)
	// Capitals tell SQL from English. In any other case, more grammar has to.
	capitalSQL = lazyregexp.New(`(?s)^\s*(SELECT\s.*\sFROM\s|WITH\s.*\sAS\s*\(\s*SELECT\s|` +
		`(INSERT|REPLACE)\s+(\w+\s+){0,2}INTO\s+[^\s(]+\s*(\(|VALUES|SELECT|SET)|DELETE\s+FROM\s+\S+\s*(;|$|WHERE)|` +
		`(DROP|TRUNCATE|CREATE)\s+(TABLE|DATABASE|SCHEMA)\s+(IF\s+(NOT\s+)?EXISTS\s+)?[^\s(]+\s*([;(]|$|CASCADE)|` +
		`ALTER\s+TABLE\s+\S+\s+(ADD|DROP|RENAME|ALTER)\s|UPDATE\s+\S+\s+SET\s)`)
	anyCaseSQL = lazyregexp.New(`(?i)^\s*(select\s+(\*|count\(\S+\))\s+from\s|` +
		`(select\s+` + sqlColumns + `|delete)\s+from\s+` + sqlTable + sqlFilter + `|` +
		`insert\s+into\s+[^\s(]+\s*(\([^)]*\)\s*)?values\s*[(\x00]|update\s+\S+\s+set\s+\S+\s*=)`)
)

// SQLInjection finds SQL statements that have values joined or formatted into them.
func SQLInjection(f *source.File, _ int) []change.Hit {
	t := newTracer(f, sqlSafe)
	return scan(f, func(i int) string {
		statement, inherited := t.statementAt(i)
		if statement.unknowns() > inherited &&
			(capitalSQL.MatchString(string(statement)) || anyCaseSQL.MatchString(string(statement))) {
			return "A value is built into SQL; use a placeholder, and pass the value as a parameter"
		}
		return ""
	})
}

// statementAt sketches the text that is built on the string or name at i, if
// that starts with a verb of SQL. inherited counts the unknown values that a
// name held already, which were reported where they came in.
func (t *tracer) statementAt(i int) (statement sketch, inherited int) {
	isFormat := t.Reads(i-2, "Sprintf", "(")
	isExtended := isFormat || t.Is(i+1, "+", "+=", "%") || t.Reads(i+1, ".", "format")
	var start sketch
	switch {
	case t.IsString(i) && !t.isTagged(i):
		start = plain(t.quoted(i))
	case t.At(i).Kind == source.Name && isExtended && !t.IsMember(i):
		start = t.valueOf(t.Text(i), i)
		inherited = start.unknowns()
	}
	switch {
	case !sqlVerb.MatchString(string(start)):
		return "", 0
	case isFormat:
		return t.trace(expr{t.code, i - 2, t.Next(i - 1)}), inherited
	case t.Is(i+1, "+="):
		return join(start, t.trace(t.exprAt(i+2))), inherited
	}
	return t.trace(t.exprAt(i)), inherited
}

// isTagged reports whether the string at i is a template that a function is given in parts.
func (c code) isTagged(i int) bool {
	tag := c.At(i - 1)
	isTag := tag.Kind == source.Name && !c.Is(i-1, "return", "yield", "await") || c.Is(i-1, ">", ")")
	return c.Language.IsScript() && isTag && tag.Line == c.At(i).Line
}
