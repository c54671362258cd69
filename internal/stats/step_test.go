package stats

import (
	"math"
	"slices"
	"testing"
)

func TestSteps(t *testing.T) {
	tests := []struct {
		name   string
		values []float64
		want   []Step
	}{
		{"nothing", nil, nil},
		{"flat", slices.Repeat([]float64{0.1}, 10), nil},
		{"a line", []float64{9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, nil},
		{"a blip", []float64{9, 9, 9, 9, 1, 9, 9, 9, 9}, nil},
		{"too short", []float64{9, 9, 9, 1}, nil},
		{"the last value", []float64{9, 9, 9, 9, 1}, []Step{{4, 9, 1, 0}}},
		{"huge", []float64{0, 0, 0, 1e308, 1e308}, []Step{{3, 0, 1e308, 0}}},
	}
	for _, test := range tests {
		if got := Steps(test.values, 0.05, nil); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestLargeStepDoesNotHideALaterOne(t *testing.T) {
	got := Steps([]float64{1, 1, 1, 1, 1, 90, 90, 90, 90, 90, 80, 80}, 0.05, nil)
	if len(got) != 2 || got[0].Index != 5 || got[0].After != 90 || got[1] != (Step{10, 90, 80, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestStepPValueCountsEverySplit(t *testing.T) {
	// The means differ by 10 and the variance is 1. Four degrees of freedom have a closed form.
	score := 10 / math.Sqrt(2.0/3)
	x := score / math.Sqrt(4+score*score)
	want := 5 * (1 - x*(3-x*x)/2)
	if got := Steps([]float64{11, 10, 12, 0, 2, 1}, 0.05, nil); len(got) != 1 || math.Abs(got[0].PValue-want) > 1e-9 {
		t.Errorf("got %v, want a p-value of %g", got, want)
	}
}
