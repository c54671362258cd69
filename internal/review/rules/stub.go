package rules

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var (
	unfinished = lazyregexp.New(`(?i)\b(?:not[ _]?(?:yet )?implemented|unimplemented|implement (?:me|this)|` +
		`to be implemented|todo|stub|nyi)\b`)
	// promised words tell work put off from a method that is left to subclasses.
	promised = lazyregexp.New(`(?i)\b(?:todo|fixme|yet|later|implement me)\b`)
	// putOff words say that a body with nothing in it is not the final one.
	putOff = lazyregexp.New(`\b(?:TODO|FIXME|XXX)\b|(?i)\b(?:(?:todo|fixme):|not (?:yet )?implemented|` +
		`implement (?:me|this|later)|(?:to|will) be implemented|in a real (?:implementation|app)|(?:placeholder|` +
		`stub) (?:impl|for now))|[#/"]\s*(?:placeholder|stub)\W*$`)
	// deliberate words, in an error's message, say that something else is meant to do the work.
	deliberate = lazyregexp.New(`(?i)subclass|overrid|abstract|derived|platform|support|instead|must implement|` +
		`implemented (?:on|for|by|in)\b`)
	baseName     = lazyregexp.New(`Base|Abstract|Mixin|Interface|Protocol|Unimplemented|Noop|NoOp|Null|Fake|Mock`)
	platformFile = lazyregexp.New(`_(?:windows|linux|darwin|unix|plan9|js|wasm|wasip1|other|unsupported|fallback)\.go$`)
	// branchWords start a statement after which nothing is sure to run.
	branchWords = strings.Fields("if for while do switch select match try with def class")
	modifier    = lazyregexp.New(`\s(?:if|unless)\s`)
	// emptyWords are all that a body needs to do nothing, or to give a fixed answer.
	emptyWords = strings.Fields(`pass ... return None null nil undefined default true false True False Ok Some Unit ` +
		`new vec ! Vec String Default :: emptyList emptyMap List Optional Collections Task CompletedTask Promise ` +
		`resolve of empty . , : ; - ( ) [ ] { }`)
)

// leastWork is how many tokens make a body one whose loss matters.
const leastWork = 8

// Stub finds functions that can only fail as not implemented, or that do nothing and
// promise more. One that fails so for some inputs states its limits, and is left alone.
func Stub(f *source.File, _ int) (hits []change.Hit) {
	if isPlatformFallback(f) {
		return nil
	}
	bases := baseClasses(f)
	for _, fn := range f.Functions {
		if line := stubLine(f, fn, bases); line > 0 {
			hits = append(hits, change.Hit{
				Line: line, Key: fn.Name,
				Message: problem.Quote(fn.Name) + " is a stub; implement it, or have a person decide",
			})
		}
	}
	const message = "This code is a stub; implement it, or have a person decide"
	placeholders := change.TokensWhere(f, message, func(i int) bool { return isPlaceholder(f, i) })
	return append(hits, change.Without(placeholders, hits, func(h change.Hit) int { return h.Line })...)
}

// isPlaceholder reports whether token i means unfinished work wherever it stands, as in a branch or a property.
func isPlaceholder(f *source.File, i int) bool {
	switch f.Language {
	case source.Rust:
		return f.Reads(i, "todo", "!")
	case source.Kotlin:
		return f.Reads(i, "TODO", "(") && !f.IsMember(i)
	case source.CSharp:
		isProperty := f.Is(i-1, "=>", "{") &&
			(f.Is(i-2, "get", "set") || f.Is(i-1, "=>") && f.Is(i-4, "public", "override", "static"))
		return isProperty && f.Reads(i, "throw", "new", "NotImplementedException")
	default:
		return false
	}
}

// stubLine returns the line that shows a function to be a stub, or 0.
func stubLine(f *source.File, fn source.Function, bases map[string]bool) int {
	if isAbstract(f, fn) {
		return 0
	}
	at, message := refusalIn(f, fn)
	if at < 0 {
		if isEmpty(f, fn) && slices.ContainsFunc(remarksOn(f, fn), putOff.MatchString) {
			return fn.Start
		}
		return 0
	}
	isPromised := promised.MatchString(message) || slices.ContainsFunc(remarksOn(f, fn), putOff.MatchString)
	if !deliberate.MatchString(message) && (isPromised || !isHook(f, fn, bases)) {
		return f.Tokens[at].Line
	}
	return 0
}

// remarksOn returns a function's docstring and the comments in it.
func remarksOn(f *source.File, fn source.Function) (remarks []string) {
	if f.Language == source.Python && f.IsString(fn.BodyStart) {
		remarks = append(remarks, f.Text(fn.BodyStart))
	}
	for _, line := range f.Lines[fn.Start-1 : fn.End] {
		remarks = append(remarks, line.Comment)
	}
	if above := f.Line(fn.Start - 1); !above.HasCode() && unfinishedWork.MatchString(above.Comment) {
		remarks = append(remarks, "TODO")
	}
	return remarks
}

// unfinishedWork is stricter than putOff, since a comment above a function can be about anything.
var unfinishedWork = lazyregexp.New(`(?i)\b(?:todo|fixme)\W+implement`)

// isEmpty reports whether a body does nothing, or only gives a fixed answer.
func isEmpty(f *source.File, fn source.Function) bool {
	return !slices.ContainsFunc(f.Body(fn), func(t source.Token) bool {
		isFixed := t.Kind == source.Number || t.Kind == source.String && !strings.Contains(t.Text, "{")
		return !isFixed && !slices.Contains(emptyWords, t.Text)
	})
}

// refusalIn returns the token and message of a statement that is sure to fail as not implemented, or -1.
func refusalIn(f *source.File, fn source.Function) (at int, message string) {
	for at := fn.BodyStart; at < fn.BodyEnd; at = f.Next(at) {
		if at > fn.BodyStart && !f.Is(at-1, ";") && !f.StartsLine(at) {
			continue
		} else if f.Is(at, branchWords...) || f.Is(at, "return") && at > fn.BodyStart {
			break
		}
		if message, ok := refusalAt(f, at, fn.BodyEnd); ok {
			return at, message
		}
	}
	return -1, ""
}

// refusalAt returns the message of the statement at a token, if it fails as not implemented.
func refusalAt(f *source.File, at, end int) (message string, ok bool) {
	isError := f.Is(at, "raise", "fail", "throw", "panic", "error", "unimplemented")
	isNamedSo := f.Reads(at, "unimplemented", "!")
	if !isError && !f.Is(at, "return", "Err") {
		return "", false
	}
	i := at + 1
	for ; i < end && !f.IsString(i) && (f.At(i).Line == f.At(at).Line || f.Is(i-1, "(")); i++ {
		isNamedSo = isNamedSo || isError && strings.HasPrefix(f.Text(i), "NotImplemented")
		isError = isError || f.Is(i, "errors", "Errorf", "Err", "reject")
	}
	if i < end && f.IsString(i) {
		message = f.Text(i)
	}
	// A Ruby statement can end in its condition.
	isConditional := f.Language == source.Ruby && modifier.MatchString(f.Lines[f.At(at).Line-1].Code)
	return message, !isConditional && (isNamedSo || (isError || f.Is(at, "Err")) && unfinished.MatchString(message))
}

// EmptiedFunctions finds the working functions that a change leaves with no work in them.
func EmptiedFunctions(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	outcome := change.Outcome{Skipped: true}
	// Work that moves to a namesake, such as an override, is not lost.
	lost := map[string]int{}
	for _, f := range d.Files {
		for step, side := range map[int]*source.File{1: f.Before(), -1: f.After()} {
			for _, fn := range side.Functions {
				if side.RoleAt(fn.Start) == source.Product && !isHollow(side, fn) {
					lost[fn.OwnName()] += step
				}
			}
		}
	}
	for _, f := range d.Files {
		for _, fn := range f.After().Functions {
			if lost[fn.OwnName()] > 0 && isEmptied(f.Before(), f.After(), fn) {
				outcome.Hits = append(outcome.Hits, change.Hit{
					File: f.Path, Line: fn.Start, Evidence: f.After().Line(fn.Start).Raw,
					Message: problem.Quote(fn.Name) +
						" has lost the work that it did; restore it, or have a person decide",
				})
			}
		}
	}
	return outcome, nil
}

func isHollow(f *source.File, fn source.Function) bool {
	at, _ := refusalIn(f, fn)
	return at >= 0 || isEmpty(f, fn)
}

func isPlatformFallback(f *source.File) bool {
	return platformFile.MatchString(path.Base(f.Path)) || path.Ext(f.Path) == ".pyi" || f.Language == source.Go &&
		slices.ContainsFunc(f.Comments, func(c source.Token) bool { return strings.HasPrefix(c.Text, "//go:build") })
}

// isAbstract reports whether a decorator or an attribute says that the function needs no body.
func isAbstract(f *source.File, fn source.Function) bool {
	for n := fn.Start - 1; n >= 1; n-- {
		code := strings.TrimSpace(f.Lines[n-1].Code)
		if !strings.HasPrefix(code, "@") && !strings.HasPrefix(code, "#[") {
			break
		}
		if needsNoBody.MatchString(code) {
			return true
		}
	}
	return fn.OwnName() == "ConvertBack" // A one-way converter of .NET must still have one.
}

var needsNoBody = lazyregexp.New(`abstract|overload|singledispatch|hookspec|^#\[cfg\(`)

// baseClasses returns the classes that a file extends, or declares abstract.
func baseClasses(f *source.File) map[string]bool {
	bases := map[string]bool{}
	for i, t := range f.Tokens {
		switch {
		case t.Text == "extends", t.Text == "trait", t.Text == "class" && f.Is(i-1, "abstract", "open"),
			t.Text == "module":
			bases[f.Text(i+1)] = true
		case t.Text == "class" && f.Is(i+2, "(", "<", ":"):
			for at := i + 3; f.At(at).Line == t.Line; at++ {
				bases[f.Text(at)] = true
				bases[f.Text(i+1)] = bases[f.Text(i+1)] || f.Is(at, "ABC", "ABCMeta", "Protocol", "Generic")
			}
		}
	}
	return bases
}

// isHook reports whether a method may be there for subclasses to replace. In Python and
// Ruby, a class with no working method is an interface.
func isHook(f *source.File, fn source.Function, bases map[string]bool) bool {
	class, _, isMethod := strings.Cut(fn.Name, ".")
	if !isMethod || bases[class] || baseName.MatchString(class) {
		return isMethod
	}
	return (f.Language == source.Python || f.Language == source.Ruby) &&
		!slices.ContainsFunc(f.Functions, func(other source.Function) bool {
			return strings.HasPrefix(other.Name, class+".") && !isHollow(f, other) &&
				!slices.Contains([]string{"__init__", "initialize"}, other.OwnName())
		})
}

// isEmptied leaves out what Stub finds, a function with an overload that was hollow already, and a
// constructor, which can hand its work to another one outside its body.
func isEmptied(before, after *source.File, fn source.Function) bool {
	didWork := false
	for _, old := range before.Functions {
		if old.Name == fn.Name && isHollow(before, old) && !isAbstract(before, old) {
			return false
		}
		didWork = didWork || old.Name == fn.Name && len(before.Body(old)) >= leastWork && !isHollow(before, old)
	}
	isInside := func(h change.Hit) bool { return fn.Start <= h.Line && h.Line <= fn.End }
	return didWork && after.RoleAt(fn.Start) == source.Product && isHollow(after, fn) && !isAbstract(after, fn) &&
		fn.Name != fn.OwnName()+"."+fn.OwnName() && !slices.ContainsFunc(Stub(after, 0), isInside)
}
