package querycheck

import (
	"slices"
	"strings"
	"unicode"
)

// Structure cannot tell a product's price, which adds up over its sales, from an order's total, which does not
// add up over its lines. The column's name has to.
var (
	priceWords   = strings.Fields("price cost")
	perUnitWords = strings.Fields("rate unit seat capacity weight distance duration minute second millisecond calorie point credit")
	wholeWords   = strings.Fields("total amount revenue shipping freight delivery order invoice limit budget")
)

var (
	// countWords do not say what is counted.
	countWords = strings.Fields("n no num number of count cnt total")
	// joinRowWords name a count of the join's own rows.
	joinRowWords = strings.Fields("pair combination row joined")
)

// countsRowsOf reports whether a name such as late_orders or order_count says that it counts the table's rows.
func countsRowsOf(label string, r *relation) bool {
	said := labelWords(label)
	name := words(r.name())
	return len(said) > 0 && len(name) > 0 && said[len(said)-1] == name[len(name)-1]
}

func labelWords(label string) []string {
	return filter(words(label), func(word string) bool { return !slices.Contains(countWords, word) })
}

// words splits a name into its words, in lower case and without a plural's s.
func words(name string) []string {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, "s")
	}
	return parts
}

func hasWord(names, list []string) bool {
	return slices.ContainsFunc(words(strings.Join(names, " ")), func(word string) bool { return slices.Contains(list, word) })
}
