package load

import (
	"strconv"
	"strings"
)

// spellings watches for labels that only look like numbers: the releases 3.1 and 3.10, or the well 1E2.
type spellings struct {
	// measured is set once a value is written as no label is, or there are too many values for labels.
	measured bool
	byValue  map[float64]string
	// merged is a value that equals its twin only as a number.
	merged           tally
	twin             string
	exponent, padded tally // 1E2, 3.10
	short            bool  // 3.9
}

func (s *spellings) add(n *number, text string, line int) {
	const maxLabels = 500
	if s.measured {
		return
	}
	value, err := strconv.ParseFloat(text, 64)
	exponent := strings.ContainsAny(text, "eE")
	if s.measured = err != nil || strings.ContainsAny(text, "+-") || len(s.byValue) > maxLabels || len(text) > 15 ||
		len(n.fraction) > 2 || len(n.fraction) == 2 && n.fraction[0] == '0' || exponent && n.fraction != ""; s.measured {
		return
	}
	switch {
	case exponent:
		s.exponent.add(line, text)
	case len(n.fraction) == 2 && n.fraction[1] == '0':
		s.padded.add(line, text)
	case len(n.fraction) == 1:
		s.short, text = true, strings.TrimSuffix(text, ".0")
	}
	if s.byValue == nil {
		s.byValue = map[float64]string{}
	}
	if twin, known := s.byValue[value]; !known {
		s.byValue[value] = strings.Clone(text)
	} else if twin != text && !s.merged.seen() {
		s.merged.add(line, text)
		s.twin = twin
	}
}

func (s *spellings) merges() bool { return !s.measured && s.merged.seen() }

func (s *spellings) lossy() bool {
	return !s.measured && (s.exponent.seen() || s.padded.seen() && s.short)
}
