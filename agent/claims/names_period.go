package claims

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"scaup/internal/text/lazy"
)

// periods finds dates and their parts. The two ends of a range both pick every row in it.
func (f nameFinder) periods() {
	var last *name
	for _, at := range periodForms().FindAllStringIndex(f.wording, -1) {
		start, end := at[0], len(strings.TrimSuffix(f.wording[:at[1]], "."))
		text := f.wording[start:end]
		if numberGoesOn().MatchString(after(f.wording, end)) && !nextDay().MatchString(after(f.wording, end)) && unicode.IsDigit(rune(text[len(text)-1])) {
			// In "May 31.5%" the number is no day.
			if text = monthOnly().FindString(text); text == "" {
				continue
			}
			end = start + len(text)
		}
		if yearLike().MatchString(text) && !f.isYear(text, start, end) {
			continue
		}
		n := f.at(start, end)
		n.period = parsePeriod(text)
		f.pickPeriod(n, n.period, n.period)
		if m := nextDay().FindStringSubmatch(after(f.wording, end)); m != nil && n.period.day > 0 {
			through := n.period
			through.day, _ = strconv.Atoi(m[1])
			f.pickPeriod(n, n.period, through)
		}
		if hours := periodPart().FindAllString(text, -1); n.period.hour > 0 && len(hours) == 3 && hours[1] != "00" {
			// 5–6 pm is the hour that starts at 5.
			f.pickPeriod(n, n.period, period{hour: max(n.period.hour, parsePeriod(hours[1]+hours[2]).hour-1)})
		}
		if last != nil && last.end <= start && rangeGap().MatchString(f.wording[last.end:start]) && !strings.HasSuffix(f.folded[:last.start], "from ") {
			last.period.year = cmp.Or(last.period.year, n.period.year)
			f.pickPeriod(last, last.period, n.period)
			f.pickPeriod(n, last.period, n.period)
		}
		last = n
	}
}

var monthOnly = lazy.Regexp(`^` + month)

func (f nameFinder) pickPeriod(n *name, from, through period) {
	for _, r := range f.results {
		for j, c := range r.Columns {
			first, last := -1, -1
			for i, p := range c.periods {
				inside, comparable := from.covers(p)
				if inside {
					n.add(r, j, n.period.grain(), i)
					first = cmp.Or(first+1, i+1) - 1
				} else if comparable {
					n.add(r, j, n.period.grain())
				}
				if inside, _ := through.covers(p); inside {
					n.add(r, j, n.period.grain(), i)
					last = i
				}
			}
			// December to February goes round the end of the year.
			wraps := first > last && last >= 0 && c.periods[first].year == 0
			for i := 0; from != through && min(first, last) >= 0 && i < len(c.periods); i++ {
				if inside := min(first, last) < i && i < max(first, last); inside != wraps {
					n.add(r, j, n.period.grain(), i)
				}
			}
		}
	}
}

var (
	timeBefore = lazy.Regexp(`(?i)\b(?:in|since|during|until|through|before|after|by|for|from|to|and|vs|of|the|than|early|late|mid|year)[\s.-]+$|[(–-]$`)
	pluralNoun = lazy.Regexp(`^\s+(?:new |more |fewer )?\p{Ll}{2,}[^s]s\b`)
)

// isYear tells the year 1950 from 1950 customers.
func (f nameFinder) isYear(text string, start, end int) bool {
	lead, n := before(f.wording, start), parsePeriod(text).year
	if moneyBefore().MatchString(lead) || signBefore().MatchString(lead) || joinedBefore().MatchString(lead) && !strings.HasSuffix(lead, "-") ||
		unitAfter().MatchString(after(f.wording, end)) {
		return false
	}
	known, measured := strings.Contains(f.question, text), false
	for _, r := range f.results {
		known = known || slices.ContainsFunc(r.Excerpt.Constants, func(c string) bool { return strings.Contains(c, text) })
		for j, c := range r.Columns {
			known = known || slices.ContainsFunc(c.periods, func(p period) bool { return p.year > 0 && n-1 <= p.year && p.year <= n+1 })
			measured = measured || !c.Label && slices.ContainsFunc(r.numbers, func(row []float64) bool { return row[j] == float64(n) })
		}
	}
	counted := amountBefore().MatchString(lead) || pluralNoun().MatchString(after(f.wording, end)) && !timeBefore().MatchString(lead)
	return known && (!measured || !counted) || !counted && (!measured || timeBefore().MatchString(lead))
}
