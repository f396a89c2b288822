// Package lineage tells from a query's parse tree whether a column's values come from data or were typed.
package lineage

import (
	"slices"
	"strconv"
	"strings"
)

// Origin is where the values of a column come from.
type Origin struct {
	// Varies says that data has a say in the value, if only by choosing among constants.
	Varies bool
	// free says that the value can be other than a constant.
	free bool
	// typed lists the constants that it can be, and computed says that it can be one worked out from constants.
	typed    []string
	computed bool
}

var data = Origin{Varies: true, free: true}

// FromData reports whether a cell of the column came from data rather than from the text of the query.
func (o Origin) FromData(cell string) bool {
	if !o.free || o.computed {
		return false
	}
	// coalesce(sum(x), 0) states a fact about the data.
	return isZero(cell) || !slices.ContainsFunc(o.typed, func(t string) bool { return sameValue(t, cell) })
}

func (o Origin) pure() bool { return o.free && !o.computed && len(o.typed) == 0 }

func isZero(text string) bool { return sameValue(text, "0") }

func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(strings.ReplaceAll(a, "_", ""), 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || errA == nil && errB == nil && x == y
}

// either is the origin of a value that is one of several.
func either(origins ...Origin) Origin {
	var all Origin
	for _, o := range origins {
		all = Origin{all.Varies || o.Varies, all.free || o.free, append(all.typed, o.typed...), all.computed || o.computed}
	}
	slices.Sort(all.typed)
	all.typed = slices.Compact(all.typed)
	return all
}

// derived is the origin of a value that is worked out from others.
func derived(arguments ...Origin) Origin {
	if slices.ContainsFunc(arguments, Origin.pure) {
		return data
	}
	if all := either(arguments...); !all.free {
		return Origin{Varies: all.Varies, computed: true}
	}
	// The constant in round(x, 2) is not a value that the result takes.
	return either(slices.DeleteFunc(slices.Clone(arguments), func(o Origin) bool { return !o.free })...)
}
