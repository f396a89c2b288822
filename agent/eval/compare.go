package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/table"
)

// matches reports whether got holds gold: the same rows, each as often, in any order. Columns may
// have any name and order, and got may have more of them.
func matches(got, gold *table.Table) bool {
	if len(got.Cells) != len(gold.Cells) {
		return false
	}
	blank := make([]string, len(gold.Cells))
	return pair(columnsOf(got), columnsOf(gold), blank, blank)
}

// pair finds a column of got for each of gold, such that the rows built so far stay the same on both sides.
func pair(got, gold [][]string, gotRows, goldRows []string) bool {
	if len(gold) == 0 {
		return true
	}
	goldRows = extend(goldRows, gold[0])
	want := slices.Sorted(slices.Values(goldRows))
	for i, column := range got {
		// Trying equal columns one after another would take factorial time.
		if slices.ContainsFunc(got[:i], func(tried []string) bool { return slices.Equal(tried, column) }) {
			continue
		}
		rows := extend(gotRows, column)
		if slices.Equal(slices.Sorted(slices.Values(rows)), want) && pair(slices.Concat(got[:i], got[i+1:]), gold[1:], rows, goldRows) {
			return true
		}
	}
	return false
}

func extend(rows, column []string) []string {
	longer := make([]string, len(rows))
	for i := range rows {
		longer[i] = rows[i] + column[i] + ","
	}
	return longer
}

func columnsOf(t *table.Table) [][]string {
	columns := make([][]string, len(t.Columns))
	for i, column := range t.Columns {
		for _, row := range t.Cells {
			columns[i] = append(columns[i], canonical(column, row[i]))
		}
	}
	return columns
}

// canonical spells alike the values that differ only in their type, or in the noise of floating point.
func canonical(column table.Column, cell table.Cell) string {
	text := cell.Text
	switch {
	case cell.Null:
		return "NULL"
	case strings.HasPrefix(column.Type, "TIMESTAMP"):
		text = strings.TrimSuffix(text, " 00:00:00")
	case column.Numeric() && strings.ContainsAny(text, ".e"):
		text = rounded(text)
	}
	return strconv.Quote(text)
}

// rounded keeps six significant digits, or two decimals if that is more.
func rounded(number string) string {
	value, _ := strconv.ParseFloat(number, 64)
	if value == 0 {
		return "0"
	}
	decimals := max(2, 5-int(math.Floor(math.Log10(math.Abs(value)))))
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', decimals, 64), "0"), ".")
}
