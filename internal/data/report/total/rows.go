package total

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/internal/table"
)

// maxSearched bounds the rows in which a ratio is looked for.
const maxSearched = 200

// ratioForms are the ways in which two amounts make a ratio: a plain one, a change and a margin.
var ratioForms = []struct {
	sql   string
	value func(quotient float64) float64
}{
	{"(%s)", func(q float64) float64 { return q }},
	{"(%s - 1)", func(q float64) float64 { return q - 1 }},
	{"(1 - %s)", func(q float64) float64 { return 1 - q }},
}

// ratioInRows finds two amounts whose ratio a column is in every row, as in a stored table whose SQL is gone,
// and returns SQL for its total. It returns "" if there are none, and NULL if the rows can be read in several ways.
func (j *job) ratioInRows(target int, adds []bool) string {
	rows := j.Result.Cells[:min(len(j.Result.Cells), maxSearched)]
	// Where a = b / c, also c = b / a. If their names do not tell which is the amount, it is the one in whole numbers.
	if adds[target] && !hasFractions(rows, target) {
		return ""
	}
	var found string
	var foundTotal float64
	for a := range adds {
		for b := range adds {
			if a == b || a == target || b == target || !adds[a] || !adds[b] {
				continue
			}
			text, total := fitRatio(rows, target, a, b)
			if text == "" {
				continue
			}
			if adds[target] && hasFractions(rows, b) || found != "" && math.Abs(total-foundTotal) > 1e-6*math.Abs(total) {
				return "NULL"
			}
			found, foundTotal = text, total
		}
	}
	return found
}

// fitRatio returns SQL for the total of a column that is a ratio of a and b, and that total over the given rows.
func fitRatio(rows [][]table.Cell, target, a, b int) (string, float64) {
	// A value that was rounded is off by half of the column's last place.
	places := 0
	for _, row := range rows {
		_, fraction, _ := strings.Cut(row[target].Text, ".")
		places = max(places, len(strings.TrimRight(fraction, "0")))
	}
	slack := 0.5001 * math.Pow10(-places)
	for _, form := range ratioForms {
		for _, scale := range []float64{1, 100} {
			var sumA, sumB float64
			fitted, telling := true, 0
			for _, row := range rows {
				x, y, value := row[a].Float(), row[b].Float(), row[target].Float()
				if math.IsNaN(x+y+value) || math.IsInf(value, 0) || y == 0 {
					continue
				}
				sumA, sumB = sumA+x, sumB+y
				off := math.Abs(scale*form.value(x/y)-value) - 1e-6*math.Abs(value)
				if fitted = off <= slack; !fitted {
					break
				}
				// A row in which the divisor is 1, or the value rounds to little, fits by chance.
				if y != 1 && (off < 0 || math.Abs(value) > 10*slack) {
					telling++
				}
			}
			if fitted && telling >= 2 {
				quotient := sumOf(a) + " / nullif(" + sumOf(b) + ", 0)"
				return fmt.Sprintf("%g * "+form.sql, scale, quotient), scale * form.value(sumA/sumB)
			}
		}
	}
	return "", 0
}

// looksLikeShares reports whether a column holds fractions and nothing beyond 1.
func looksLikeShares(rows [][]table.Cell, column int) bool {
	return hasFractions(rows, column) && !slices.ContainsFunc(rows, func(row []table.Cell) bool { return math.Abs(row[column].Float()) > 1 })
}

func hasFractions(rows [][]table.Cell, column int) bool {
	for _, row := range rows {
		if v := row[column].Float(); !row[column].Null && v != math.Trunc(v) {
			return true
		}
	}
	return false
}
