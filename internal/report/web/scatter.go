package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Scatter sets the pass rates of some systems against what they take, such as cost.
type Scatter struct {
	Title, XTitle    string
	FormatX, FormatY func(float64) string
	// Spots must not be empty.
	Spots []Spot
}

// A Spot is one system. Low and High are the interval of Y.
type Spot struct {
	Label           string
	X, Y, Low, High float64
	Standing        Standing
}

// A Standing says how a spot is drawn.
type Standing string

// The standings, which are also classes in style.css.
const (
	Chosen Standing = "chosen"
	Close  Standing = "close"
	Worse  Standing = "worse"
)

// A ScatterLayout is a Scatter laid out for the "scatter" template. Places are
// in percent of the plot, from its top left.
type ScatterLayout struct {
	// Description is the text alternative.
	Description    string
	XTicks, YTicks []Tick
	Spots          []PlacedSpot
}

// A PlacedSpot is a Spot with the places of its dot, its bar and its label.
type PlacedSpot struct {
	Label, Description      string
	Standing                Standing
	X, Y, Low, High, LabelY string
	LabelIsLeft             bool
}

// The room that a label is taken to need, as shares of the plot.
const labelWidth, labelHeight = 0.2, 0.06

// Layout places the spots, highest first. The x axis starts at zero, so that
// twice the cost is twice as far.
func (s Scatter) Layout() ScatterLayout {
	xs := Chart{Format: s.FormatX, Points: []Point{{Value: new(0.0)}}}
	ys := Chart{Format: s.FormatY, Share: true}
	for _, spot := range s.Spots {
		xs.Points = append(xs.Points, Point{Value: &spot.X})
		ys.Points = append(ys.Points, Point{Value: &spot.Y, Band: &Band{Low: spot.Low, High: spot.High}})
	}
	across, up := xs.plot(), ys.plot()
	layout := ScatterLayout{Description: s.Title + "."}
	for _, value := range across.ticks() {
		layout.XTicks = append(layout.XTicks, Tick{percent(across.share(value)), s.FormatX(value)})
	}
	for _, value := range up.ticks() {
		layout.YTicks = append(layout.YTicks, Tick{up.y(value), s.FormatY(value)})
	}
	var labels labelPlaces
	for _, spot := range slices.SortedStableFunc(slices.Values(s.Spots), func(a, b Spot) int { return cmp.Compare(b.Y, a.Y) }) {
		x := across.share(spot.X)
		description := fmt.Sprintf("%s: %s at %s.", spot.Label, s.FormatY(spot.Y), s.FormatX(spot.X))
		layout.Description += " " + description
		layout.Spots = append(layout.Spots, PlacedSpot{
			Label: shorten(spot.Label), Description: description, Standing: spot.Standing,
			X: percent(x), Y: up.y(spot.Y), Low: up.y(spot.Low), High: up.y(spot.High),
			LabelY: percent(labels.take(x, 1-up.share(spot.Y))), LabelIsLeft: x > 0.6,
		})
	}
	return layout
}

type labelPlaces []struct{ x, y float64 }

// take returns y, or a place below it that is clear of the labels nearby. Labels
// must come from the top down.
func (taken *labelPlaces) take(x, y float64) float64 {
	for _, other := range *taken {
		if math.Abs(other.x-x) < labelWidth {
			y = max(y, other.y+labelHeight)
		}
	}
	*taken = append(*taken, struct{ x, y float64 }{x, y})
	return y
}
