package cellfmt

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// ReaderSpec returns the format in which a reader is shown column i of t: its own, or else one that suits its values.
// That has thousands marks and the same few decimals all the way down, and leaves years and identifiers as they are.
func (s Set) ReaderSpec(t *table.Table, i int) string {
	var values []string
	for _, row := range t.Cells {
		if !row[i].Null {
			values = append(values, row[i].Text)
		}
	}
	return cmp.Or(s.Spec(t.Columns[i]), defaultSpec(t.Columns[i], values))
}

func defaultSpec(c table.Column, values []string) string {
	if strings.HasPrefix(c.Type, "TIMESTAMP") && !slices.ContainsFunc(values, func(v string) bool { return !midnight().MatchString(v) }) {
		return "%Y-%m-%d"
	}
	if !c.Numeric() {
		return ""
	}
	var numbers []float64
	for _, value := range values {
		if v, err := strconv.ParseFloat(value, 64); err == nil && !math.IsNaN(v) && !math.IsInf(v, 0) {
			numbers = append(numbers, v)
		}
	}
	places, readable := readablePlaces(numbers)
	switch {
	case !readable:
		return ""
	case strings.HasPrefix(c.Type, "DECIMAL") && strings.HasSuffix(c.Type, ",2)"):
		places = 2 // money keeps its cents
	case places == 0 && Ungrouped(c.Name, numbers):
		return "d"
	}
	return ",." + strconv.Itoa(places) + "f"
}

// readablePlaces returns the decimals that the numbers have, up to two, or up to what gives the middle one
// three significant digits. It reports false for numbers that only an exponent can show.
func readablePlaces(numbers []float64) (places int, ok bool) {
	var sizes []float64
	for _, v := range numbers {
		if v != 0 {
			sizes = append(sizes, math.Abs(v))
			// Twelve digits leave out the noise of binary fractions, as in 0.1 + 0.2.
			tidy, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64)
			_, fraction, _ := strings.Cut(strconv.FormatFloat(tidy, 'f', -1, 64), ".")
			places = max(places, len(fraction))
		}
	}
	if len(sizes) == 0 {
		return 0, true
	}
	slices.Sort(sizes)
	middle := sizes[len(sizes)/2]
	return min(places, max(2, 2-int(math.Floor(math.Log10(middle))))), middle >= 1e-7 && middle < 1e21
}

var (
	midnight = lazy.Regexp(`^\d{4}-\d\d-\d\d 00:00:00([-+][\d:]+)?$`)
	lastWord = lazy.Regexp(`(\p{Lu}+|\p{Lu}?\p{Ll}+)\PL*$`)
)

// Ungrouped reports whether a column's whole numbers are years or identifiers, which take no thousands marks.
// It goes by the last word of the name, as in order_id or InvoiceId, or by values that all could be years.
func Ungrouped(column string, values []float64) bool {
	if m := lastWord().FindStringSubmatch(column); m != nil {
		switch strings.ToLower(m[1]) {
		case "year", "yr", "fy", "id", "key", "code", "zip", "postcode", "zipcode", "no", "sku", "phone":
			return true
		case "count", "total", "sum", "rows", "n", "amount", "quantity", "qty":
			return false
		}
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(v float64) bool { return v < 1800 || v > 2100 || v != math.Trunc(v) })
}
