package web

import (
	"fmt"
	"testing"
)

func TestScatterStartsAtZeroAndKeepsLabelsApart(t *testing.T) {
	format := func(value float64) string { return fmt.Sprintf("%.2f", value) }
	spot := Spot{X: 5, Y: 0.5, Low: 0, High: 1}
	spots := Scatter{FormatX: format, FormatY: format, Spots: []Spot{spot, spot, {X: 10, Y: 0.5, High: 1}}}.Layout().Spots
	got := ""
	for _, s := range spots {
		got += fmt.Sprintf("%s,%s %s %t; ", s.X, s.Y, s.LabelY, s.LabelIsLeft)
	}
	if want := "50,50 50 false; 50,50 56 false; 100,50 50 true; "; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
