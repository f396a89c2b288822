package cellfmt

import (
	"strings"
	"time"

	"scaup/internal/table"
)

// Excel returns the spreadsheet number format that shows a column's exact values as its rule does.
// It returns "" if the column has no format, or one that a spreadsheet cannot express.
// The marks for thousands and decimals are always those of the reader's own settings.
func (s Set) Excel(c table.Column) string {
	spec := s.Spec(c)
	if spec == "" {
		return ""
	}
	if n, ok := ParseNumber(spec); ok {
		return n.excel(strings.Contains(c.Type, "INT"))
	}
	if _, ok := strftime(time.Time{}, spec); !ok || strings.Contains(spec, "%"+quarter) || c.Type != "DATE" && !strings.HasPrefix(c.Type, "TIMESTAMP") {
		return ""
	}
	format, _ := expandTime(spec, excelText, func(c timeCode) string { return c.excel })
	return format
}

func (n Number) excel(whole bool) string {
	digits := "0"
	if n.Group != "" || n.Compact {
		digits = "#,##0"
	}
	switch {
	case n.Places == allPlaces && n.Compact:
		digits += ".0"
	case n.Places == allPlaces && (!whole || n.Shift < 0):
		digits += ".0#########"
	case n.Places != allPlaces && n.Places > 0:
		digits += "." + strings.Repeat("0", min(n.Places, 30))
	}
	// A spreadsheet multiplies by 100 for a percent sign, and divides by 1,000 for each trailing comma.
	switch {
	case n.Negate, n.Compact && n.Shift != 0:
		return ""
	case n.Percent && n.Shift == 0:
		digits += "%"
	case n.Percent && n.Shift == -2:
		digits += excelText("%")
	case n.Percent, n.Shift > 0, n.Shift%3 != 0:
		return ""
	default:
		digits += strings.Repeat(",", -n.Shift/3)
	}
	before, after := excelText(n.Currency), excelText(n.Unit)
	switch {
	case n.Compact:
		// A format has room for two conditions.
		return `[>=999950]` + before + digits + `,,"M"` + after + `;[>=1000]` + before + digits + `,"K"` + after + ";" + before + digits + after
	case n.Sign == "+":
		return "+" + before + digits + after + ";-" + before + digits + after
	default:
		return before + digits + after
	}
}

// excelText quotes text, so that no part of it is read as a code.
func excelText(text string) string {
	if strings.Trim(text, " -:") == "" {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `"\""`) + `"`
}
