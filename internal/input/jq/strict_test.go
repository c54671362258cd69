package jq

import (
	"errors"
	"testing"
)

func TestStrictConditions(t *testing.T) {
	input, err := Decode([]byte(`{"n": 1, "i": 0, "s": "1", "list": [{"a": 1}, {"b": 2}], "none": null}`))
	if err != nil {
		t.Fatal(err)
	}
	for want, sources := range map[string][]string{
		"missing": {
			`.x != "error"`, `.x | not`, `.x == 1 | not`, `(.x | length) < 5`, `.none != 1`, `.none.x | not`,
			`.x == .y`,
			`all(.list[]; .b | not)`, `[.list[]?.x] | length > 0`, `.list | map(select(.x == 1)) == []`,
			`any(.list[]; .x) | not`, `.list[2] | not`, `.list[-3] | not`, `"x" as $k | .[$k] | not`,
			`if .x then false else true end`, `try (.x < 5) catch true`, `.x + 1 == 1`, `.x | IN(1, 2) | not`,
			`"\(.x)" != "a"`, `def f: .x; f | not`,
		},
		"[false]": {`.x == 1`, `.x != null`, `has("x") and .x > 1`, `all(.list[]; .a == 1)`},
		"[true]": {
			`.x == null`, `.x? | not`, `(.x.y)? | not`, `(.x // 0) < 5`, `.x == 1 or .n == 1`, `any(.list[]; .b == 2)`,
			`.s == 1 or .s == "1"`, `.list[.i].a == 1`, `.list[-1].b == 2`, `[.list[].a | values] == [1]`,
			`.none | not`,
			`.x = 1 | .x == 1`, `del(.x) | .n == 1`, `[.x[]?] == []`, `null as $v | .none == $v`, `.list[1:][0].b == 2`,
			`(.list[] | select(.a? == 1)).a == 1`, `-.n == -1`, `[paths(. == 2)] == [["list", 1, "b"]]`,
		},
	} {
		for _, source := range sources {
			q, err := Compile(source)
			if err != nil {
				t.Fatal(err)
			}
			outputs, err := q.Strict(Condition, nil).Run(input)
			got := Show(outputs)
			if errors.Is(err, ErrNull) {
				got = "missing"
			}
			if got != want {
				t.Errorf("%s: got %s, %v; want %s", source, got, err, want)
			}
		}
	}
}
