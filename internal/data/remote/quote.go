package remote

import (
	"strings"
	"unicode/utf8"
)

func isPlainName(name string) bool {
	odd := func(r rune) bool { return !isNamePart(r) || r == '$' || r >= utf8.RuneSelf }
	return name != "" && name[0] > '9' && !strings.ContainsFunc(name, odd)
}

// reserved holds the keywords that turn up as names, and that some engine takes only in quotes.
const reserved = " all and as asc by case change check column condition constraint create cross delete desc " +
	"distinct drop end exists from group groups having in index insert interval into is join key keys left like limit " +
	"lines match not null on option or order outer primary range rank read references release right rows select set " +
	"show table then to transaction trigger union unique update usage using values when where window with write "

// QuoteName quotes a name unless it is a plain word and no keyword.
func QuoteName(name, quote string) string {
	if isPlainName(name) && !strings.Contains(reserved, " "+strings.ToLower(name)+" ") {
		return name
	}
	return inQuotes(name, quote)
}

// Quoting is QuoteName for one quote.
func Quoting(quote string) func(name string) string {
	return func(name string) string { return QuoteName(name, quote) }
}

func inQuotes(name, quote string) string {
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

// QuotePath quotes each part of a name such as sales.Order Lines, in place of any quotes that it has.
func (d Dialect) QuotePath(path string) string {
	quote := `"`
	if d.Syntax.Backticks {
		quote = "`"
	}
	parts := strings.Split(path, ".")
	for i, part := range parts {
		if d.UpperCase && isPlainName(part) && part == strings.ToLower(part) {
			part = strings.ToUpper(part)
		}
		parts[i] = inQuotes(strings.Trim(part, "\"`"), quote)
	}
	return strings.Join(parts, ".")
}
