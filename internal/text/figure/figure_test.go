package figure

import (
	"fmt"
	"testing"
)

func TestAbove(t *testing.T) {
	for _, test := range []struct {
		value, limit float64
		want         bool
	}{{0.30000000000000004, 0.3, false}, {0.3000001, 0.3, true}, {1e-12, 0, true}, {0, 0, false}, {-1, -2, true}} {
		if got := Above(test.value, test.limit); got != test.want {
			t.Errorf("Above(%v, %v) = %v", test.value, test.limit, got)
		}
	}
}

func TestPrinting(t *testing.T) {
	apart := func(u Unit, a, b float64) string {
		first, second := u.Apart(a, b)
		return first + " " + second
	}
	for _, test := range []struct{ got, want string }{
		{Percent.Format(0.502), "50.2%"},
		{Percent.Format(0.99999), "99.999%"},
		{Dollars.Format(0.00000023), "$0.00000023"},
		{Dollars.Signed(-0.5), "-$0.50"},
		{Points.Signed(0.01), "+1 point"},
		{Milliseconds.Format(1200), "1200 ms"},
		{apart(Percent, 0.79996, 0.8), "79.996% 80%"},
		{fmt.Sprint(Round(-1e-9, 6)), "0"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestAMoveOfJustWhatIsAllowedIsNone(t *testing.T) {
	tenth := 0.1
	for _, c := range [][3]float64{{0, 3 * tenth, 0.3}, {-3 * tenth, 0, 0.3}, {0.3, 3 * tenth, 0}, {0.7, 0.8, tenth}} {
		if value, level, allowed := c[0], c[1], c[2]; HasMoved(value, level, allowed) ||
			!IsWorse(-1, value-1e-6, level, allowed) || IsWorse(1, value-1e-6, level, allowed) {
			t.Errorf("wrong for %v from %v, with %v allowed", value, level, allowed)
		}
	}
}
