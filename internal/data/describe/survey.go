package describe

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

const (
	maxBins   = 16
	topValues = 3
	// Distinct values are counted exactly in a column with up to exactValues values, or about maxRanked distinct ones.
	exactValues = 1_000_000
	// maxRanked is about the most distinct values among which the most frequent are found.
	maxRanked = 100_000
)

// survey is the profile of one column while it is taken.
type survey struct {
	table.ColumnProfile
	// value is the SQL of what is counted, and position that of its place on an axis, if it has one.
	value, position string
	// whole is set if positions are whole numbers, and ordered if a range means something.
	whole, ordered bool

	present   int64
	low, high float64
}

func newSurvey(column table.Column) *survey {
	name := sqltext.Ident(column.Name)
	s := &survey{value: name, ordered: true, low: math.NaN(), high: math.NaN()}
	s.Column, s.Min.Null, s.Max.Null = column, true, true
	kind, _, _ := strings.Cut(column.Type, "(")
	switch {
	case strings.HasSuffix(column.Type, "]"):
		s.value, s.ordered = name+"::VARCHAR", false
	case column.Numeric():
		s.position = "TRY_CAST(" + name + " AS DOUBLE)"
		s.whole = kind != "FLOAT" && kind != "DOUBLE" && (kind != "DECIMAL" || strings.HasSuffix(column.Type, ",0)"))
	case kind == "DATE":
		s.position, s.whole = "(epoch("+name+") / 86400)", true
	case kind == "TIMESTAMP_S", kind == "TIMESTAMP_MS":
		// DuckDB would widen these to nanoseconds, which end in the year 2262.
		s.position = "epoch(TRY_CAST(" + name + " AS TIMESTAMP))"
	case kind == "TIMESTAMPTZ_NS":
		s.position = "epoch(" + name + "::TIMESTAMPTZ)"
	case strings.HasPrefix(kind, "TIME"), kind == "INTERVAL":
		s.position = "epoch(" + name + ")"
	case kind == "VARCHAR", kind == "ENUM", kind == "BOOLEAN", kind == "UUID":
	default:
		s.value, s.ordered = name+"::VARCHAR", false
	}
	return s
}

// bounds are the measures of the first scan.
func (s *survey) bounds() []measure {
	measures := []measure{
		{"count(" + s.value + ")", intoInt(&s.present)},
		{"approx_count_distinct(" + s.value + ")", intoInt(&s.Distinct)},
	}
	if s.ordered {
		measures = append(measures, measure{"min(" + s.value + ")", intoCell(&s.Min)}, measure{"max(" + s.value + ")", intoCell(&s.Max)})
	}
	if s.position != "" {
		finite := s.ifFinite(s.position)
		measures = append(measures, measure{"min(" + finite + ")", intoFloat(&s.low)}, measure{"max(" + finite + ")", intoFloat(&s.high)})
	}
	return measures
}

func (s *survey) ifFinite(sql string) string {
	return "CASE WHEN isfinite(" + s.position + ") THEN " + sql + " END"
}

// shape gives the measures of the second scan.
func (s *survey) shape() []measure {
	var measures []measure
	few := s.Distinct <= maxRanked
	if s.Estimated = !few && s.present > exactValues; !s.Estimated {
		measures = append(measures, measure{"count(DISTINCT " + s.value + ")", intoInt(&s.Distinct)})
	}
	switch {
	case s.low < s.high:
		measures = append(measures, s.histogram())
	case few:
		measures = append(measures, s.top())
	}
	return measures
}

func (s *survey) histogram() measure {
	// In halves, because the span of two doubles can overflow.
	bins, halfWidth := maxBins, (s.high/2-s.low/2)/maxBins
	if s.whole {
		// Bins that hold unequal numbers of integers would draw a comb.
		halfWidth = math.Ceil((s.high/2-s.low/2+0.5)/maxBins*2) / 2
		bins = min(int((s.high/2-s.low/2)/halfWidth)+1, maxBins)
	}
	bin := fmt.Sprintf("least(floor((%s / 2 - '%v'::DOUBLE) / '%v'::DOUBLE), %d)::UTINYINT", s.position, s.low/2, halfWidth, bins-1)
	return measure{"to_json(histogram(" + s.ifFinite(bin) + "))", func(text string) error {
		var counts map[int]int64
		err := json.Unmarshal([]byte(text), &counts)
		for i := range bins {
			s.Bins = append(s.Bins, counts[i])
		}
		return err
	}}
}

func (s *survey) top() measure {
	ranked := fmt.Sprintf("list_sort([{'rank': -e.value::BIGINT, 'value': e.key::VARCHAR, 'count': e.value} "+
		"FOR e IN map_entries(histogram(%s))])", s.value)
	return measure{fmt.Sprintf("to_json(%s[:%d])", ranked, topValues), func(text string) error {
		return json.Unmarshal([]byte(text), &s.Top)
	}}
}

func (s *survey) finish(rows int64) table.ColumnProfile {
	s.Missing = rows - s.present
	if s.Estimated {
		// The estimate is good to about two digits.
		unit := int64(math.Pow10(int(math.Log10(float64(s.Distinct))) - 1))
		s.Distinct = min((s.Distinct+unit/2)/unit*unit, s.present)
	}
	return s.ColumnProfile
}
