package source

import (
	"slices"
	"strings"
)

var (
	heredocOpener = starting("<<[~-]?(?:([A-Za-z_]\\w*)|'([^'\n]+)'|\"([^\"\n]+)\")")
	percentOpener = starting(`%[qQwWiIrsx]?[^\w\s=[:^ascii:]]`)
	// rubyLeads are the keywords that an expression follows.
	rubyLeads = strings.Fields("if elsif unless while until when in then else do begin and or not")
	rubyPairs = map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}
)

func (l *lexer) startsHeredoc(at int) bool {
	return len(l.heredocs) > 0 && at > 0 && l.text[at-1] == '\n'
}

// rubyPiece reads what only Ruby has. A heredoc is two strings: its opener, and its lines.
func (l *lexer) rubyPiece(start int) (piece, bool) {
	rest, startsLine := l.text[start:], start == 0 || l.text[start-1] == '\n'
	switch c := rest[0]; {
	case l.startsHeredoc(start):
		return l.heredoc(start), true
	case startsLine && strings.HasPrefix(rest, "=begin"):
		return piece{kind: Comment, end: l.lineEnd(l.through("\n=end", start))}, true
	case startsLine && strings.HasPrefix(rest, "__END__\n"):
		return piece{String, len(l.text), start, len(l.text)}, true
	case isWordByte(c) && !isDigit(c) && c != '$':
		end := l.wordEnd(start)
		if after := l.text[end:]; strings.HasPrefix(after, "?") ||
			strings.HasPrefix(after, "!") && !strings.HasPrefix(after, "!=") {
			end++
		}
		return piece{kind: Name, end: end}, true
	case strings.IndexByte("</%?", c) < 0 || len(rest) < 2 || !l.expectsValue(start):
	case c == '/':
		p := l.literal(quoting{closer: "/", hole: "#{", spansLines: true}, start+1)
		p.kind, p.end = Regex, l.wordEnd(p.end)
		return p, true
	case c == '?' && strings.IndexByte("\"'`()[]{}#/", rest[1]) >= 0:
		return piece{String, start + 2, start + 1, start + 2}, true
	case percentOpener.MatchString(rest):
		opener := percentOpener.FindString(rest)
		q := quoting{closer: opener[len(opener)-1:], spansLines: true}
		if closer, isPair := rubyPairs[q.closer]; isPair {
			q.nester, q.closer = q.closer, closer
		}
		return l.literal(q, start+len(opener)), true
	case heredocOpener.MatchString(rest) && l.previous.Text != "class":
		groups := heredocOpener.FindStringSubmatch(rest)
		l.heredocs = append(l.heredocs, strings.Join(groups[1:], ""))
		return piece{kind: String, end: start + len(groups[0])}, true
	}
	return piece{}, false
}

// expectsValue tells a literal from an operator, as in "split /,/" and "a / b".
func (l *lexer) expectsValue(at int) bool {
	gap := l.text[min(l.previousEnd, at):at]
	switch previous := l.previous; {
	case previous.Text == "def", previous.Text == ".":
		return false
	case strings.Contains(gap, "\n"), slices.Contains(rubyLeads, previous.Text):
		return true
	case previous.Kind == Punct:
		return previous.Text == "" || nesting(previous.Text[0]) >= 0
	}
	return l.previous.Kind == Name && gap != "" && l.text[at+1] > ' ' && l.text[at+1] != '='
}

func (l *lexer) heredoc(start int) piece {
	end := start
	for line := range strings.Lines(l.text[start:]) {
		if strings.TrimSpace(line) == l.heredocs[0] {
			if l.heredocs = l.heredocs[1:]; len(l.heredocs) == 0 {
				return piece{String, l.lineEnd(end), start, end}
			}
		}
		end += len(line)
	}
	l.heredocs, l.isBroken = nil, true
	return piece{String, end, start, end}
}

// matchRubyBlocks pairs each "end" with its keyword, and reports whether all have a partner.
func matchRubyBlocks(l Tokens) bool {
	var open []int
	loopLine := 0 // A "do" on this line belongs to the loop before it.
	for i, t := range l {
		if t.Kind != Name || l.Is(i-1, ".", "&.", "::", "def") || l.Text(i+1) == ":" {
			continue
		}
		opens := false
		switch t.Text {
		case "end":
			if len(open) == 0 {
				return false
			}
			first := open[len(open)-1]
			l[i].Match, l[first].Match, open = first, i, open[:len(open)-1]
		case "class", "module", "begin", "case":
			opens = true
		case "def":
			opens = l.Text(l.afterRubySignature(i)) != "="
		case "do":
			opens, loopLine = t.Line != loopLine, 0
		case "if", "unless":
			opens = l.startsRubyExpression(i)
		case "while", "until", "for":
			if opens = l.startsRubyExpression(i); opens {
				loopLine = t.Line
			}
		}
		if opens {
			open = append(open, i)
		}
	}
	return len(open) == 0
}

// startsRubyExpression tells "if a" from the modifier in "b if a".
func (l Tokens) startsRubyExpression(i int) bool {
	before := l.At(i - 1)
	if before.Text == `\` {
		return l.At(i-2).Kind == Punct && !l.Is(i-2, ")", "]", "}")
	}
	return before.LastLine() < l[i].Line || before.Kind == Punct && !l.Is(i-1, ")", "]", "}") ||
		slices.Contains(rubyLeads, before.Text)
}

// rubyName returns the token that names the method of a def.
func (l Tokens) rubyName(def int) int {
	if l.Text(def+2) == "." {
		return def + 3
	}
	return def + 1
}

// afterRubySignature returns the index after a def's name and parameters.
func (l Tokens) afterRubySignature(def int) int {
	i, line := l.rubyName(def)+1, l[def].Line
	if l.Text(i) == "=" && l.Text(i+1) != "(" && l.Text(i+1) != "" && !l.isRubyParameter(i+1) {
		return i
	}
	for start := i; i < len(l) && i < start+maxHeader && l.Text(i) != ";" &&
		(l[i].Line == line || l.Text(i-1) == ","); i++ {
		if l.Text(i) != "(" || i > start+2 {
			continue
		}
		for depth := 0; i < len(l) && i < start+maxHeader*maxHeader; i++ {
			if l[i].Kind == Punct {
				depth += nesting(l[i].Text[0])
			}
			if depth == 0 {
				return i + 1
			}
		}
	}
	return min(i, len(l))
}

// isRubyParameter tells the setter "def a= b" from "def a = b": more than a def or an end follows it.
func (l Tokens) isRubyParameter(i int) bool {
	isAlone := l.At(i).Kind == Name && !strings.HasPrefix(l.Text(i), "@") &&
		(l.At(i+1).Line > l.At(i).Line || l.Text(i+1) == ";")
	return isAlone && !l.Is(i+1, "def", "end", "private")
}
