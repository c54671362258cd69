package web

import (
	"fmt"
	"testing"
)

func TestScatterStartsAtZeroAndKeepsLabelsApart(t *testing.T) {
	format := func(value float64) string { return fmt.Sprintf("%.2f", value) }
	spot := Spot{X: 5, Y: 0.5, Low: 0, High: 1}
	spots := Scatter{FormatX: format, FormatY: format,
		Spots: []Spot{spot, spot, {X: 10, Y: 0.5, High: 1}}}.Layout().Spots
	got := ""
	for _, s := range spots {
		got += fmt.Sprintf("%d %s,%s %s,%s; ", s.Number, s.X, s.Y, s.LabelX, s.LabelY)
	}
	if want := "1 50,50 58,50; 2 50,50 42,50; 3 100,50 92,50; "; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
