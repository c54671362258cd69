package gate

import (
	"cmp"
	"slices"
)

func latest[S ~[]E, E any](list S, most int) S { return list[max(0, len(list)-most):] }

// without returns a new list.
func without[E any](list []E, isLeftOut func(E) bool) []E {
	return slices.DeleteFunc(slices.Clone(list), isLeftOut)
}

// sortDown puts the largest first, and keeps the order of equals.
func sortDown[E any](list []E, size func(E) float64) {
	slices.SortStableFunc(list, func(a, b E) int { return cmp.Compare(size(b), size(a)) })
}
