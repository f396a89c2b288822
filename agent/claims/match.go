package claims

import (
	"math"
	"strconv"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/table/cellfmt"
)

var (
	hedgeBefore = pattern(`(?i)(?:[~≈]|\b(?:about|around|roughly|approx\.?|approximately|nearly|almost|some|circa|ca\.|close to|(?:just )?(?:over|under)|(?:more|less) than))[\s\\$]*$`)
	fallWords   = pattern(`(?i)\b(?:f[ae]ll|drop|declin|decreas|down|los[st]|lower|less|below|negative|minus|shr[aiu]nk|deficit|reduc|fewer|refund|short|behind|dip|contract|slip|trail|smaller|earl)|–\p{Sc}?\d|\(\p{Sc}\d`)
	countColumn = pattern(`(?i)^(?:n|cnt|rows|orders|(?:n|num|number)_.*|count.*|.*_count)$`)
	scaledInSQL = pattern(`(?i)\b1(?:_?000)+\b|1e\+?\d|thousand|million|billion|_(?:k|m|mn|bn)\b`)
)

// source is a cell that a number could have come from, or with row 0 the count of a result's rows.
type source struct {
	result      *result
	row, column int
	text        string
	// value is NaN for text that is no number.
	value float64
}

func (s source) columnName() string {
	if s.row == 0 {
		return ""
	}
	return s.result.Result.Columns[s.column].Name
}

func (s source) mention(text string, start int) answer.Mention {
	m := answer.Mention{Text: text, Start: start, Query: s.result.ID, Row: s.row, Column: s.columnName(), Value: s.text}
	for i, c := range s.result.Result.Columns {
		if s.row > 0 && i != s.column && strings.EqualFold(c.Name, m.Column) {
			m.Position = s.column + 1
		}
	}
	return m
}

// sources lists what the results hold, less the constants of their own SQL.
func sources(results []*result) []source {
	var all []source
	for _, r := range results {
		if r.Result.Exact && r.ReadsData {
			all = append(all, source{result: r, text: strconv.FormatInt(r.Rows, 10), value: float64(r.Rows)})
		}
		for i, row := range r.Result.Cells {
			for j, cell := range row {
				if cell.Null || len(cell.Text) > maxNameLength || !r.Columns[j].FromData(cell.Text) {
					continue
				}
				value, err := strconv.ParseFloat(cell.Text, 64)
				if err != nil {
					value = math.NaN()
				}
				all = append(all, source{r, i + 1, j, cell.Text, value})
			}
		}
	}
	return all
}

// claim is a figure in its sentence.
type claim struct {
	figure
	role role
	// text is the figure as written, and number that without its unit.
	text, number string
	// hedged is set after a word like "about"; falling where one like "fell" can stand for a minus.
	hedged, falling bool
	// grouped is set if the text writes its larger numbers with commas, as this one should be if it grows.
	grouped bool
}

// match is a way in which a source gives a claim.
type match struct {
	source
	format, unit string
	exact        bool
}

// match finds a format that writes the source as the claim reads. A report uses the same one,
// so whatever is traced freezes to the same text.
func (c claim) match(s source) (match, bool) {
	if s.text == c.text && (!c.percent() || c.end > c.digitsEnd) && c.keepsText(s) {
		return match{source: s, exact: true}, true
	}
	if c.role == tag {
		return match{}, false
	}
	for _, r := range c.readings {
		for _, format := range c.formats(r, s) {
			if m, ok := c.round(r, format, s); ok {
				return m, true
			}
		}
	}
	return match{}, false
}

// keepsText reports whether a fresh value of the source should be shown unrounded, as this one was.
func (c claim) keepsText(s source) bool {
	if c.role == tag {
		return s.row > 0 && (s.result.labels[s.column] || yearLike().MatchString(c.digits))
	}
	if c.unit != "" && c.end == c.digitsEnd {
		return false
	}
	isLabel := s.row > 0 && s.result.labels[s.column]
	return len(c.readings) == 0 || math.IsNaN(s.value) || !strings.Contains(c.digits, ".") && (isLabel || !c.grouped)
}

// formats lists the scalings by which the claim's unit could come from the source.
func (c claim) formats(r reading, s source) []cellfmt.Number {
	if math.IsNaN(s.value) || s.row == 0 && (c.percent() || c.currency+c.sign != "") {
		return nil
	}
	plain := r.format
	if c.grouped && r.value < 1000 && plain.Point == "." {
		plain.Group = ","
	}
	plain.Currency, plain.Sign = c.currency, strings.Trim(c.sign, "-")
	plain.Negate = s.value < 0 && c.sign == "" && c.falling
	scaled := plain
	switch {
	case c.unit == "":
		return []cellfmt.Number{plain}
	case c.percent():
		if countColumn().MatchString(s.columnName()) && !strings.Contains(s.text, ".") {
			return nil
		}
		scaled.Shift = 2
		return []cellfmt.Number{plain, scaled}
	}
	scaled.Shift = -powers[c.unit]
	// A small m may be metres, and the query may have divided already.
	if strings.HasSuffix(c.text, "m") || s.result.scaled {
		return []cellfmt.Number{scaled, plain}
	}
	return []cellfmt.Number{scaled}
}

func (c claim) round(r reading, format cellfmt.Number, s source) (match, bool) {
	gap := math.Abs(math.Abs(s.value)*math.Pow10(format.Shift) - r.value)
	exact := gap <= 1e-12*r.value
	// 3 may be 2.7 rounded, but far more often it counts something.
	if !exact && r.value < 10 && format.Places == 0 && c.bare() && !c.hedged {
		return match{}, false
	}
	coarsest := format.Places
	if c.hedged && gap <= r.value/10 || r.significant >= 2 && r.zeros >= 2 {
		coarsest -= r.zeros
	}
	if !exact && gap > math.Pow10(-coarsest) {
		return match{}, false
	}
	for ; format.Places >= coarsest; format.Places-- {
		if text, err := format.Apply(s.text); err != nil || text != c.number {
			continue
		}
		unit := c.text[len(c.number):]
		if unit == "%" && format.Shift == 2 {
			format.Shift, format.Percent, unit = 0, true, ""
		}
		return match{source: s, format: format.String(), unit: unit, exact: exact}, true
	}
	return match{}, false
}
