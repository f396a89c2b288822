// Package suggest finds the name that a misspelt one probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns " Did you mean x?" for the known name nearest to name, or "" if none is near.
func Hint(name string, known []string) string {
	// Nobody typed a longer name, and comparing one takes time.
	const longest = 1000
	if len(name) > longest {
		return ""
	}
	// Two edits cover a swap of neighbours; longer names may stray further.
	nearest, limit := "", min(max(2, len(name)/3), len(name)-1)+1
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < limit {
			nearest, limit = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return " Did you mean " + nearest + "?"
}
