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

// A PlacedSpot is a Spot with the places of its dot, its bar and its number. The
// plot has no room for names, so a key under it gives each number's.
type PlacedSpot struct {
	Number                          int
	Label, Figures                  string
	Standing                        Standing
	X, Y, Low, High, LabelX, LabelY string
}

// The room that a number or a dot needs, as shares of the plot on a phone.
const labelWidth, labelHeight = 0.08, 0.07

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
	spots := slices.SortedStableFunc(slices.Values(s.Spots), func(a, b Spot) int { return cmp.Compare(b.Y, a.Y) })
	var taken []place
	for _, spot := range spots {
		taken = append(taken, place{across.share(spot.X), 1 - up.share(spot.Y)})
	}
	for i, spot := range spots {
		label := freePlace(taken[i], taken)
		taken = append(taken, label)
		figures := s.FormatY(spot.Y) + " at " + s.FormatX(spot.X)
		layout.Description += fmt.Sprintf(" %s: %s.", spot.Label, figures)
		layout.Spots = append(layout.Spots, PlacedSpot{
			Number: i + 1, Label: spot.Label, Figures: figures, Standing: spot.Standing,
			X: percent(taken[i].x), Y: up.y(spot.Y), Low: up.y(spot.Low), High: up.y(spot.High),
			LabelX: percent(label.x), LabelY: percent(label.y),
		})
	}
	return layout
}

// A place is in shares of the plot, from its top left.
type place struct{ x, y float64 }

// freePlace returns the nearest place to a dot that is clear of those taken, or the dot's own in a full plot.
func freePlace(dot place, taken []place) place {
	const reach, slack = 30, 0.99 // In half labels, which cross the plot.
	best, least := dot, math.Inf(1)
	for column := reach; column >= -reach; column-- {
		for row := -reach; row <= reach; row++ {
			p := place{dot.x + float64(column)*labelWidth/2, dot.y + float64(row)*labelHeight/2}
			distance := math.Hypot(float64(column), float64(row))
			isInside := min(p.x, p.y) >= 0 && max(p.x, p.y) <= 1
			// Straight above or below the dot, the number would stand on its bar.
			if column != 0 && isInside && distance < least && !slices.ContainsFunc(taken, func(other place) bool {
				return math.Abs(other.x-p.x) < slack*labelWidth && math.Abs(other.y-p.y) < slack*labelHeight
			}) {
				best, least = p, distance
			}
		}
	}
	return best
}
