package grid

import (
	"fmt"
	"strings"
	"time"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

func holdsDates(column table.Column) bool {
	return column.Type == "DATE" || strings.HasPrefix(column.Type, "TIMESTAMP") && !strings.HasSuffix(column.Type, "]")
}

var periods = []struct {
	layout              string
	years, months, days int
}{{"2006", 1, 0, 0}, {"2006-1", 0, 1, 0}, {"2006-1-2", 0, 0, 1}}

// instant matches what is left for DuckDB to read: a date with a time or an era, and the infinities.
var instant = lazy.Regexp(`(?i)^(\d+-\d+-\d+[ T].+|-?infinity)$`)

// dateComparison takes a year, a month or a day as the whole of it: = is within it, and > is after its end.
func dateComparison(name, operator, operand string) (string, error) {
	for _, p := range periods {
		first, err := time.Parse(p.layout, strings.ReplaceAll(operand, "/", "-"))
		if err != nil {
			continue
		}
		start, end := sqltext.Literal(first.Format(time.DateOnly)), sqltext.Literal(first.AddDate(p.years, p.months, p.days).Format(time.DateOnly))
		switch operator {
		case ">=", "<":
			return name + " " + operator + " " + start, nil
		case ">":
			return name + " >= " + end, nil
		case "<=":
			return name + " < " + end, nil
		case "=":
			return name + " >= " + start + " AND " + name + " < " + end, nil
		default:
			return "NOT (" + name + " >= " + start + " AND " + name + " < " + end + ")", nil
		}
	}
	if !instant().MatchString(operand) {
		return "", fmt.Errorf("%q is not a date. Write it as in 2024, 2024-03, 2024-03-31 or 2024-03-31 14:30.", operand)
	}
	return name + " " + operator + " " + sqltext.Literal(operand), nil
}
