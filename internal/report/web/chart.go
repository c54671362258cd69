package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Chart is one metric over a series of runs, oldest first.
type Chart struct {
	Title  string
	Format func(float64) string
	Points []Point
	// Share ends the axis at 1, even if an interval reaches past it.
	Share bool
	// StepsAt has the index of the first point after each step change.
	StepsAt []int
	// Link may give the address of a point's page, by its ID.
	Link func(id string) string
}

// A Point is one run. A nil Value or Band was not measured.
type Point struct {
	ID, Label string
	// Number, if not 0, is shown when the pointer rests on the point.
	Number int
	Value  *float64
	Band   *Band
}

// A Band is the fitted line at a point, with its 95% interval.
type Band struct {
	Low, Fitted, High float64
}

// A Drawing is a Chart laid out for the "chart" template. Places are in
// percent of the plot, from its top left.
type Drawing struct {
	// Description is the text alternative.
	Description string
	// Line, Dots, Fit and Band are SVG path data.
	Line, Dots, Fit, Band string
	Ticks                 []Tick
	// Steps are the places of the step changes.
	Steps []string
	// First and Last label the ends of the series.
	First, Last string
	Links       []PointLink
}

// A PointLink lies over a point that is drawn.
type PointLink struct {
	X, Y, URL, Title string
}

// A Tick is a labelled grid line.
type Tick struct {
	At, Label string
}

const (
	// columns is how many slices a long series is thinned to.
	columns = 300
	// intervals is the most ticks that the values span; rounding the ends out may add one.
	intervals = 5
	// mostDots is the longest series that has a dot for every run.
	mostDots = 60
	// longestLabel lets both ends' labels fit on a phone.
	longestLabel = 18
)

// Drawing lays the chart out. It is nil when no point has a value.
func (c Chart) Drawing() *Drawing {
	measured := slices.DeleteFunc(slices.Clone(c.Points), func(p Point) bool { return p.Value == nil })
	if len(measured) == 0 {
		return nil
	}
	plot := c.plot()
	d := &Drawing{Description: c.describe(measured), First: shorten(c.Points[0].Label)}
	if len(c.Points) > 1 {
		d.Last = shorten(c.Points[len(c.Points)-1].Label)
	}
	for _, value := range plot.ticks() {
		d.Ticks = append(d.Ticks, Tick{plot.y(value), c.Format(value)})
	}
	for _, at := range c.StepsAt {
		d.Steps = append(d.Steps, plot.x(float64(at)-0.5))
	}
	d.Line, d.Dots = plot.series()
	d.Fit, d.Band = plot.fit()
	d.Links = c.links(plot)
	return d
}

func (c Chart) links(p plot) (links []PointLink) {
	if c.Link == nil {
		return nil
	}
	for _, i := range slices.Concat(p.stretches(Point.isMeasured, Point.value)...) {
		point := c.Points[i]
		if url := c.Link(point.ID); url != "" {
			links = append(links,
				PointLink{p.x(float64(i)), p.y(*point.Value), url, point.name() + ": " + c.Format(*point.Value)})
		}
	}
	return links
}

func (p Point) isMeasured() bool { return p.Value != nil }

func (p Point) value() float64 { return *p.Value }

func (c Chart) describe(measured []Point) string {
	byValue := func(a, b Point) int { return cmp.Compare(*a.Value, *b.Value) }
	at := func(p Point) string { return c.Format(*p.Value) + " at " + p.Label }
	text := fmt.Sprintf("%s, measured in %d of %d runs. First %s, last %s, lowest %s, highest %s.",
		c.Title, len(measured), len(c.Points), at(measured[0]), at(measured[len(measured)-1]),
		at(slices.MinFunc(measured, byValue)), at(slices.MaxFunc(measured, byValue)))
	for _, at := range c.StepsAt {
		text += " Step change at " + c.Points[at].Label + "."
	}
	return text
}

// shorten keeps both ends, since ids often differ only in their last part.
func shorten(label string) string {
	if runes := []rune(label); len(runes) > longestLabel {
		return string(runes[:longestLabel/2-1]) + "…" + string(runes[len(runes)-longestLabel/2:])
	}
	return label
}

// A plot places points on an axis from low to high, both multiples of tick.
type plot struct {
	points          []Point
	low, high, tick float64
}

// plot needs a point with a value.
func (c Chart) plot() plot {
	var values, bounds []float64
	for _, p := range c.Points {
		if p.Value != nil {
			values = append(values, *p.Value)
		}
		if p.Band != nil {
			bounds = append(bounds, p.Band.Low, p.Band.High)
		}
	}
	all := slices.Concat(values, bounds)
	low, high := slices.Min(all), slices.Max(all)
	if slices.Min(values) >= 0 {
		low = max(low, 0) // An interval may reach where the metric cannot.
	}
	if c.Share {
		high = min(high, max(slices.Max(values), 1))
	}
	const tolerance = 1e-9
	if high-low <= tolerance*math.Abs(high) { // A flat series is drawn against zero.
		low, high = min(low, 0), max(high, 0)
	}
	if high-low < 1e-300 { // All zero, or so near it that a tick would be.
		high = 1
	}
	tick := roundUp((high - low) / intervals)
	// A tick finer than the labels' digits would give two lines one label.
	for tick < max(-low, high) && !c.tellsApart(math.Floor(low/tick)*tick, tick) {
		tick = roundUp(1.5 * tick)
	}
	return plot{c.Points, math.Floor(low/tick+tolerance) * tick, math.Ceil(high/tick-tolerance) * tick, tick}
}

// tellsApart reports whether every line that an axis from low can have gets a label of its own.
func (c Chart) tellsApart(low, tick float64) bool {
	for i := range intervals + 1 {
		if c.Format(low+float64(i)*tick) == c.Format(low+float64(i+1)*tick) {
			return false
		}
	}
	return true
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that reaches size.
func roundUp(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

// ticks returns the values that get a grid line.
func (p plot) ticks() []float64 {
	values := make([]float64, int(math.Round((p.high-p.low)/p.tick))+1)
	for i := range values {
		values[i] = p.low + float64(i)*p.tick
	}
	return values
}

// share is how far along the axis a value lies.
func (p plot) share(value float64) float64 { return (value - p.low) / (p.high - p.low) }

func (p plot) x(index float64) string { return percent(index / float64(max(len(p.points)-1, 1))) }

func (p plot) y(value float64) string { return percent((p.high - value) / (p.high - p.low)) }

func percent(share float64) string {
	return strconv.FormatFloat(math.Round(min(max(share, 0), 1)*1e4)/100, 'f', -1, 64)
}

// trace returns the "x,y" of the points at indexes.
func (p plot) trace(indexes []int, value func(Point) float64) []string {
	places := make([]string, len(indexes))
	for n, i := range indexes {
		places[n] = p.x(float64(i)) + "," + p.y(value(p.points[i]))
	}
	return places
}

func (p plot) series() (line, dots string) {
	for _, stretch := range p.stretches(Point.isMeasured, Point.value) {
		places := p.trace(stretch, Point.value)
		line += "M" + strings.Join(places, " ")
		if len(p.points) <= mostDots || len(places) == 1 {
			dots += "M" + strings.Join(places, "h0M") + "h0" // A round cap draws the dot.
		}
	}
	return line, dots
}

func (p plot) fit() (line, band string) {
	fitted := func(p Point) float64 { return p.Band.Fitted }
	for _, stretch := range p.stretches(func(p Point) bool { return p.Band != nil }, fitted) {
		line += "M" + strings.Join(p.trace(stretch, fitted), " ")
		top := p.trace(stretch, func(p Point) float64 { return p.Band.High })
		bottom := p.trace(stretch, func(p Point) float64 { return p.Band.Low })
		slices.Reverse(bottom)
		band += "M" + strings.Join(slices.Concat(top, bottom), " ") + "Z"
	}
	return line, band
}

// stretches returns the indexes to draw, split at the gaps. Each slice of a long
// series keeps its first, last, lowest and highest point, so no spike is lost,
// and is a gap only if nothing in it was measured.
func (p plot) stretches(has func(Point) bool, value func(Point) float64) [][]int {
	byValue := func(a, b int) int { return cmp.Compare(value(p.points[a]), value(p.points[b])) }
	stretches := [][]int{nil}
	width := (len(p.points) + columns - 1) / columns
	for from := 0; from < len(p.points); from += width {
		var slice []int
		for i := from; i < min(from+width, len(p.points)); i++ {
			if has(p.points[i]) {
				slice = append(slice, i)
			}
		}
		if len(slice) == 0 {
			stretches = append(stretches, nil)
			continue
		}
		kept := []int{slice[0], slices.MinFunc(slice, byValue), slices.MaxFunc(slice, byValue), slice[len(slice)-1]}
		slices.Sort(kept)
		last := len(stretches) - 1
		stretches[last] = append(stretches[last], slices.Compact(kept)...)
	}
	return slices.DeleteFunc(stretches, func(stretch []int) bool { return len(stretch) == 0 })
}

func (p Point) name() string {
	if p.Number == 0 {
		return p.Label
	}
	return fmt.Sprintf("#%d, %s", p.Number, p.Label)
}
