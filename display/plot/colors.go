package plot

import (
	"slices"
	"strings"
	"sync"
)

// maxRemembered bounds the categories whose colours are kept.
const maxRemembered = 10_000

// Colors remembers the colour that each category was first drawn in, so that it keeps it from chart to chart.
// The zero value is ready, and a nil *Colors remembers nothing. It is safe for concurrent use.
type Colors struct {
	mu      sync.Mutex
	byLevel map[string]int
	// uses counts, by field, the categories that were given each colour.
	uses map[string][MaxColors]int
}

// assign returns a different index into the palette for each of f's levels.
func (c *Colors) assign(f Field) []int {
	if c == nil {
		c = &Colors{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byLevel == nil || len(c.byLevel) > maxRemembered {
		c.byLevel, c.uses = map[string]int{}, map[string][MaxColors]int{}
	}
	var taken [MaxColors]bool
	var open []int
	colors := make([]int, len(f.Levels))
	for i, level := range f.Levels {
		switch color, known := c.byLevel[level]; {
		case f.other(float64(i)):
		case known && !taken[color]:
			colors[i], taken[color] = color, true
		default:
			open = append(open, i)
		}
	}
	// Going by name gives the same colours in each run of a notebook, however its data ranks the categories.
	if !f.Sequence && !f.Listed {
		slices.SortFunc(open, func(a, b int) int { return strings.Compare(f.Levels[a], f.Levels[b]) })
	}
	uses := c.uses[f.Name]
	for _, i := range open {
		best := slices.Index(taken[:], false)
		for color := range MaxColors {
			if !taken[color] && uses[color] < uses[best] && !f.Listed {
				best = color
			}
		}
		colors[i], taken[best] = best, true
		if _, known := c.byLevel[f.Levels[i]]; !known {
			c.byLevel[f.Levels[i]] = best
			uses[best]++
		}
	}
	c.uses[f.Name] = uses
	return colors
}
