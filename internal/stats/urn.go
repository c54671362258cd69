package stats

// An urn holds size items, some of them marked. Its value is the number of
// marked items among those drawn at random: the hypergeometric distribution.
// It holds at least two items.
type urn struct{ size, marked, drawn int }

func (u urn) least() int { return max(0, u.drawn+u.marked-u.size) }

// outcomes is the number of values that the urn can take.
func (u urn) outcomes() int { return min(u.drawn, u.marked) - u.least() + 1 }

// chances returns the chance of each value, from the least up.
func (u urn) chances() []float64 {
	least := u.least()
	nextOverThis := func(i int) float64 {
		x := least + i
		return float64(u.marked-x) * float64(u.drawn-x) / (float64(x+1) * float64(u.size-u.marked-u.drawn+x+1))
	}
	// Working outwards from the likeliest value, nothing can overflow.
	chances := make([]float64, u.outcomes())
	likeliest := (u.drawn+1)*(u.marked+1)/(u.size+2) - least
	chances[likeliest] = 1
	total := 1.0
	for i := likeliest + 1; i < len(chances); i++ {
		chances[i] = chances[i-1] * nextOverThis(i-1)
		total += chances[i]
	}
	for i := likeliest - 1; i >= 0; i-- {
		chances[i] = chances[i+1] / nextOverThis(i)
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

// moments returns the mean, and the second and third central moments.
func (u urn) moments() (mean, variance, third float64) {
	size, marked, drawn := float64(u.size), float64(u.marked), float64(u.drawn)
	mean = drawn * marked / size
	variance = mean * (size - marked) / size * (size - drawn) / (size - 1)
	if u.size > 2 {
		third = variance * (size - 2*marked) / size * (size - 2*drawn) / (size - 2)
	}
	return mean, variance, third
}
