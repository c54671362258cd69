package rules

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// These match a name in lower case, with no underscores.
var (
	// tidying names work whose failure is commonly of no use to anyone.
	tidying = lazyregexp.New(`^(a|try|safe|force)?(close|cancel|abort|dispose|destroy|kill|terminate|shutdown|stop|` +
		`quit|unlink|rm|release|disconnect|detach|unsubscribe|unregister|unmount|rollback|finally|(del|exit|drop|end|` +
		`log|debug)$|warn|print|(remove|delete|clear|purge).*(file|dir|all|te?mp|cache|stale|listener|timeout|` +
		`interval))|cleanup|teardown`)
	// probing names work that fails as a way to say no.
	probing = lazyregexp.New(`^(try)?(probe|detect|ping|which|lookpath|findspec|l?stat(sync)?$|access|exists|` +
		`supports|is(a?tty|file|dir)|fileno|import|require|forname|get(declared)?(method|field|constructor)|` +
		`[gh]\w\wattr)|(available|installed|supported)$`)
	// parsing names calls that fail on text of another form, or on a browser's storage that is turned off.
	parsing = lazyregexp.New(`^(try)?(parse|(text)?(de|en)code|loads$|stringify|ur[li]$|regexp$|atob|int$|float$|` +
		`resolve$|json$|([gs]et|remove)item$)`)
	// reading names calls that change nothing.
	reading = lazyregexp.New(`^(get|read|list|r?glob|iterdir|version|checkoutput|join|path$|str$|len$|` +
		`r?strip|trim|split|tostring|(starts|ends)with|values$|items$|keys$)`)
	// aside matches an argument that makes another program tidy up, or only answer a question.
	aside = lazyregexp.New(`^\W*(\w+ )?(--version|rev-parse|which|rm|kill|stop)\b`)
)

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// isBestEffort reports whether a handler guards nothing but tidying up and probes.
func (c code) isBestEffort(h handler) bool {
	// A promise that is kept in a name can still be awaited.
	if c.Is(h.at, "catch") && c.IsMember(h.at) && !c.Is(h.at-2, ")") {
		return !c.Is(h.at-3, "await")
	}
	if c.Language == source.Go && c.holds(h.guarded, "recover") { // It guards all of a function's work.
		return false
	}
	takesValue := c.holds(h.guarded, "return", "=")
	// A script cannot catch one type of error, so "a value or nothing" has no narrower form.
	// An empty list or a zero is not that: it passes for a result.
	if c.Language.IsScript() && takesValue && c.holds(h.body, "return", "=") && c.holds(h.body, "null", "undefined") {
		return true
	}
	claimsNothing := !c.holds(h.body, "return", "=") || c.holds(h.body, "None", "null", "nil", "False", "false")
	calls := c.callsIn(h.guarded)
	work := slices.DeleteFunc(slices.Clone(calls), c.isAside)
	if slices.ContainsFunc(work, func(i int) bool { return !reading.MatchString(plain(c.Text(i))) }) {
		return claimsNothing && c.isInAside(h)
	}
	return len(work) < len(calls) && (len(work) == 0 || claimsNothing) || c.holds(h.guarded, "import", "require") ||
		len(calls) == 0 && c.Language.IsScript() || // It only reads what may not be there.
		claimsNothing && (c.isInAside(h) || takesValue && len(calls) > 0 && c.Language != source.Go)
}

// callsIn returns the names that are called in a span, but not in the arguments of those.
func (c code) callsIn(s span) (calls []int) {
	for i := s.start; i < s.end; i++ {
		isCall := c.At(i).Kind == source.Name && (c.Is(i+1, "(") || c.Language == source.Ruby && c.IsMember(i))
		if isCall && !c.Is(i, "if", "for", "while", "return", "await", "in", "not", "and", "or") {
			if calls = append(calls, i); c.Is(i+1, "(") {
				i = c.Next(i+1) - 1
			}
		}
	}
	return calls
}

// isAside reports whether the call at token i tidies up or probes.
func (c code) isAside(i int) bool {
	name := plain(c.Text(i))
	return tidying.MatchString(name) || probing.MatchString(name) ||
		parsing.MatchString(name) && c.Language != source.Go ||
		name == "remove" && c.Is(i-2, "os", "fs") || c.Is(i-2, "File", "Files", "Directory") ||
		slices.ContainsFunc(c.Inside(i+1), func(t source.Token) bool {
			return t.Kind == source.String && aside.MatchString(t.Text)
		})
}

// isInAside reports whether a handler stands in a finally or defer block, or in a function that is named as a probe or
// as a clean-up and nothing else: cancelOrder does real work.
func (c code) isInAside(h handler) bool {
	for i, indent := h.at, c.Indent(h.at); i >= max(0, h.at-maxClause); i-- {
		if c.StartsLine(i) && c.Indent(i) < indent {
			if indent = c.Indent(i); c.Is(i, "finally", "ensure", "defer") || c.Is(i+1, "finally") {
				return true
			}
		}
	}
	name := plain(c.FunctionAt(h.at).OwnName())
	isTidying := name != "" && tidying.FindString(name) == name || strings.Contains(name, "cleanup")
	return isTidying || probing.MatchString(name) && !needs.MatchString(name)
}

// needs matches the probes' names that mean real work when a project gives them to its own functions.
var needs = lazyregexp.New(`^(import|require|access)`)
