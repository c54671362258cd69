package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// A Toolset is the tools that a spec declares. With none, a check may name any.
type Toolset struct {
	Names []string
	// IsPartial says that a target has more tools, whose names are not known.
	IsPartial bool
}

// readName refuses a tool that can never be called. Where that is not known, it refuses a slip for one that can.
func (t Toolset) readName(v yamldoc.Value) string {
	name := filled(v)
	if name == "" || len(t.Names) == 0 || slices.Contains(t.Names, name) {
		return name
	}
	if meant := problem.Closest(name, t.Names); meant != "" {
		v.Fail("the spec has no tool named %s; did you mean %s?", problem.Quote(name), problem.Quote(meant))
	} else if !t.IsPartial {
		v.Fail("the spec has no tool named %s; add it to tools, or name one of %s",
			problem.Quote(name), problem.QuoteSome(t.Names))
	}
	return name
}

func readToolCalled(reader *Reader, v yamldoc.Value, in entry) Check {
	name := reader.Tools.readName(v)
	arguments, hasArguments := in.values["arguments"]
	if hasArguments && !arguments.IsMapping() {
		arguments.Fail("arguments must be a mapping, not %s; write it as key: value lines", arguments.Describe())
	}
	want, compare := readJSON(arguments), comparison{allowsMore: true, allowsText: in.hasCells}
	return Check{Test: func(r *Reply) string {
		calls, first := 0, ""
		for _, call := range r.ToolCalls {
			if call.Name != name {
				continue
			}
			mismatch := compare.firstInArguments(want, call.Arguments)
			if mismatch == nil {
				return ""
			}
			calls, first = calls+1, cmp.Or(first, mismatch.inCall(name))
		}
		switch calls {
		case 0:
			return fmt.Sprintf("expected a call to %s, got %s", problem.Quote(name), quoteSome(toolNames(r)))
		case 1:
			return first
		}
		return fmt.Sprintf("none of %d calls to %s fits; the first is %s", calls, problem.Quote(name), first)
	}}
}

// firstInArguments accepts any arguments when want is nil.
func (c comparison) firstInArguments(want any, arguments []byte) *difference {
	if want == nil {
		return nil
	}
	got, err := decodeJSON(arguments)
	if err != nil {
		got = string(arguments)
	}
	return c.first(want, got, "")
}

func readToolNotCalled(reader *Reader, v yamldoc.Value, _ entry) Check {
	banned := reader.Tools.readNames(v)
	return Check{Test: func(r *Reply) string {
		for i, call := range r.ToolCalls {
			if slices.Contains(banned, call.Name) {
				return fmt.Sprintf("expected no call to %s, got one as call %d of %d", problem.Quote(call.Name), i+1,
					len(r.ToolCalls))
			}
		}
		return ""
	}}
}

func readToolOrder(reader *Reader, v yamldoc.Value, _ entry) Check {
	order := reader.Tools.readNames(v)
	return Check{Test: func(r *Reply) string {
		next := 0
		for _, call := range r.ToolCalls {
			if next < len(order) && call.Name == order[next] {
				next++
			}
		}
		if next == len(order) {
			return ""
		}
		missing := problem.Quote(order[next])
		if next > 0 {
			missing += " after " + problem.Quote(order[next-1])
		}
		return fmt.Sprintf("expected a call to %s, got %s", missing, quoteSome(toolNames(r)))
	}}
}

func readMaxToolCalls(reader *Reader, v yamldoc.Value, in entry) Check {
	most, name := v.Count(), reader.Tools.readName(in.values["tool"])
	limit := figure.Count(most, "tool call")
	if name != "" {
		limit = figure.Count(most, "call") + " to " + problem.Quote(name)
	}
	return Check{Test: func(r *Reply) string {
		count := 0
		for _, call := range r.ToolCalls {
			if name == "" || call.Name == name {
				count++
			}
		}
		if count <= most {
			return ""
		}
		return fmt.Sprintf("expected at most %s, got %d", limit, count)
	}}
}

func (t Toolset) readNames(list yamldoc.Value) []string {
	var names []string
	for _, item := range list.Items() {
		if name := filled(item); strings.Contains(name, ",") {
			item.Fail("%s is read as the name of one tool; write a list as [a, b]", problem.Quote(name))
		} else {
			names = append(names, t.readName(item))
		}
	}
	if list.Len() == 0 {
		list.Fail("%s names no tool; add one, or remove the key", list.Name())
	}
	return names
}

func toolNames(r *Reply) []string {
	names := make([]string, len(r.ToolCalls))
	for i, call := range r.ToolCalls {
		names[i] = call.Name
	}
	return names
}
