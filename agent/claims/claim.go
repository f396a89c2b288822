package claims

import (
	"math"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
)

// claim is a figure in its sentence.
type claim struct {
	figure
	role   role
	clause int
	// text is the figure as written, and number that without its unit.
	text, number string
	cited        *citation
	// hedged is set after a word like "about". side is 1 after "more than" and -1 after "under" or "nearly".
	hedged bool
	side   int
	// grouped is set if the text writes its larger numbers with commas, as this one should be if it grows.
	grouped bool
	// baseline is set if it is what another value is compared with.
	baseline bool
	// What the words after it say that it measures.
	money, points, times bool
	time                 trait
	// physical is a unit that has a prefix or a larger unit, such as MWh or pence.
	physical string
	// outOf is the 3 of "1 in 3".
	outOf float64
	// header holds the stems and names above it in a table, and unitInHeader is set if its unit stands there.
	header       []string
	headerNames  []*name
	unitInHeader bool
	// unitInCaption is set if the unit is given for the whole table, and so may not hold for this column.
	unitInCaption bool

	candidates []*candidate
	// match is what it is bound to, and alike the other cells that fit as well.
	match *candidate
	alike []*candidate
	// expected is the column that all the other figures of its table's column are from.
	expected cell
	// unchecked is set for a figure that is neither borne out nor contradicted.
	untraced, unchecked bool
	// change is a difference that may be what an unchecked figure states. It can move far while its cells hardly do.
	change *calc
	// calcSuggested is set if the words suggest which arithmetic it is, and calcCertain if they leave no other.
	calcSuggested, calcCertain bool
}

// candidate is a cell, or arithmetic on cells, that gives a figure.
type candidate struct {
	expr  formula.Expr
	value float64
	// cell is the one that expr is, or its first.
	cell
	format, unit string
	// exact is set if the figure is not rounded, and loose if it is only near the value or a bound on it.
	exact, loose bool
	// plausible is set if it fits, but may well do so by chance.
	plausible bool
	// unitMismatch says why the figure's unit is not the cell's.
	unitMismatch string
	agreement
	// calc is set for arithmetic.
	calc *calc
}

var (
	hedgeBefore  = lazy.Regexp(`(?i)(?:[~≈]|\b(?:about|around|roughly|approx\.?|approximately|some|circa|ca\.|close to|near|rund|etwa|environ))[\s\\$]*$`)
	aboveBefore  = lazy.Regexp(`(?i)(?:>|\b(?:over|above|more than|at least|exceed\w*|north of))[\s\\$]*$`)
	belowBefore  = lazy.Regexp(`(?i)(?:<|\b(?:under|below|less than|fewer than|at most|nearly|almost|within|short of))[\s\\$]*$`)
	measureAfter = lazy.Regexp(`(?i)^[\s\x{a0}-]*(?:(\p{Sc}|USD\b|EUR\b|dollars|euros)|((?:percentage[ -])?(?:points?|pts?|pp)\b|prozentpunkte)|(x\b|×|times\b|fold\b)|(\pL+))`)
	outOfGap     = lazy.Regexp(`^[ -](?:in|out of)(?: every)?[ -]$`)
	rangeOfUnit  = lazy.Regexp(`^\s?(?:[–→-]|to|and|vs\.?)\s?$`)
	physicalUnit = lazy.Regexp(`^(?:[kMGT](?:Wh?|i?B)|km|kg|(?i:tonnes|pence|cents?)|p)\b`)
	roundEnd     = lazy.Regexp(`^[\d,]*[05]$`)
	headerUnit   = lazy.Regexp(`(?i)(%)|\b(pts|pp|points)\b|(?:\(|\p{Sc}\s?|\bin )(k|m|bn|thousand|million|billion)s?\b`)
)

func (t *reader) newClaim(f figure, cited *citation, grouped bool) *claim {
	c := &claim{figure: f, cited: cited, grouped: grouped, text: t.text[f.start:f.end], number: t.text[f.start:f.digitsEnd]}
	lead := before(t.wording, f.start)
	// The hedges of other languages are not known, so a short figure may have one.
	c.hedged, c.money = hedgeBefore().MatchString(lead) || !t.english && f.digitCount() <= 2, f.currency != ""
	if aboveBefore().MatchString(lead) || strings.HasPrefix(t.wording[f.end:], "+") {
		c.side = 1
	} else if belowBefore().MatchString(lead) {
		c.side = -1
	}
	if m := measureAfter().FindStringSubmatch(after(t.wording, f.end)); m != nil && !strings.Contains(m[0], "\n") {
		c.money, c.points, c.times, c.time = c.money || m[1] != "", m[2] != "", m[3] != "", timeUnits[strings.ToLower(m[4])]
	}
	c.physical = physicalUnit().FindString(strings.TrimLeft(after(t.wording, f.end), " \u00a0"))
	c.points = c.points || f.unit == "pp" || strings.Contains(f.unit, "point")
	return c
}

// joinRanges reads "1 in 3" as one share, and gives the 72 of "72–85%" its unit.
func (t *reader) joinRanges(claims []*claim) []*claim {
	for i := 1; i < len(claims); i++ {
		a, b := claims[i-1], claims[i]
		gap := t.wording[min(a.end, b.start):b.start]
		// The round ends of a range are rough.
		if isRound := func(f *claim) bool { return roundEnd().MatchString(f.digits) && f.cited == nil }; isRound(a) && isRound(b) &&
			(dash().MatchString(gap) || gap == " and " && strings.HasSuffix(t.wording[:a.start], "between ")) {
			a.hedged, b.hedged = true, true
		}
		switch {
		case a.cited != nil || a.unit != "":
		case outOfGap().MatchString(gap) && a.bare() && b.bare() && b.cited == nil && a.amount() < min(10, b.amount()) && (b.amount() <= 10 || a.amount() == 1):
			a.outOf, b.role = b.amount(), ignored
		case rangeOfUnit().MatchString(gap):
			a.unit, a.points, a.times, a.unitInHeader, a.physical = b.unit, b.points, b.times, b.unit != "", b.physical
			b.hedged = b.hedged || a.hedged
		}
	}
	return claims
}

// mayBeMetres is true of 5m.
func (f *claim) mayBeMetres() bool { return strings.HasSuffix(f.text, "m") && !f.money }

// shifts lists the powers of ten by which a value may have become the figure, the likeliest first.
func (f *claim) shifts() []int {
	switch {
	case f.percent() || f.points:
		return []int{0, 2}
	case f.unit != "":
		return []int{-powers[f.unit], 0}
	case f.physical != "":
		return []int{0, -3, -6, -9, 3, 2}
	default:
		return []int{0}
	}
}

// fits reports whether a value times 10^shift reads as the figure. The format that it finds is the one that a report
// uses, so whatever is bound freezes to the same text.
func (f *claim) fits(value float64, text func() string, shift int) (c candidate, ok bool) {
	scaled := math.Abs(value) * math.Pow10(shift)
	if negative := f.sign == "-" || f.sign == "−"; negative && value > 0 || f.sign == "+" && value < 0 {
		return c, false
	}
	c.value = value
	if f.outOf > 0 {
		share := 100 * f.amount() / f.outOf
		c.loose = true
		return c, math.Abs(scaled-share) <= share/8 || f.side != 0 && f.bounds(scaled, share)
	}
	for _, s := range f.spellings {
		gap := math.Abs(scaled - s.value)
		c.exact = gap <= 1e-12*s.value
		if f.side != 0 && !c.exact {
			if c.loose = true; f.bounds(scaled, s.value) {
				return c, true
			}
			continue
		}
		if c.format, c.unit, ok = f.round(s, value, text, shift, gap); ok {
			return c, true
		}
		if f.hedged && gap <= min(s.value/25, 5*math.Pow10(s.zeros-s.format.Places)) {
			c.loose = true
			return c, true
		}
	}
	return c, false
}

// boundShare is how far from "more than 500" or "nearly 500" a value may be, and still be what those words mean.
const boundShare = 0.15

func (f *claim) bounds(value, stated float64) bool {
	gap := (value - stated) * float64(f.side)
	return gap >= 0 && gap <= boundShare*stated
}

func (f *claim) round(s spelling, value float64, text func() string, shift int, gap float64) (format, unit string, ok bool) {
	exact := gap <= 1e-12*s.value
	// 3 may be 2.7 rounded, but far more often it counts something.
	if !exact && s.value < 10 && s.format.Places == 0 && f.bare() && !f.hedged && !f.times && !f.points && f.time == 0 {
		return "", "", false
	}
	n := s.format
	coarsest := n.Places
	if f.hedged && gap <= s.value/10 || s.significant >= 2 && s.zeros >= 2 {
		coarsest -= s.zeros
	}
	if !exact && gap > math.Pow10(-coarsest) {
		return "", "", false
	}
	if f.grouped && s.value < 1000 && n.Point == "." {
		n.Group = ","
	}
	n.Currency, n.Sign, n.Shift, n.Negate = f.currency, strings.Trim(f.sign, "-"), shift, value < 0 && f.sign == ""
	for ; n.Places >= coarsest; n.Places-- {
		if written, err := n.Apply(text()); err == nil && written == f.number {
			return spell(n, f.text[len(f.number):])
		}
	}
	return "", "", false
}

func spell(n cellfmt.Number, unit string) (format, rest string, ok bool) {
	if unit == "%" && n.Shift == 2 {
		n.Shift, n.Percent, unit = 0, true, ""
	}
	return n.String(), unit, true
}
