package claims

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// role is what a figure does in its sentence.
type role int

const (
	// quantity must come from a result.
	quantity role = iota
	// echo repeats a number of the question. It is traced if a result has it, and passes if not.
	echo
	// tag is a year or an id. It passes too, and is only traced to a cell that holds the very same text.
	tag
	// ignored is part of a date, a name or the layout.
	ignored
)

const (
	month = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`
	day   = `(?:[012]?\d|3[01])(?:st|nd|rd|th)?`
	days  = day + `(?:\s?(?:[-–]|to|and)\s?` + day + `)?`
	year  = `(?:1[89]|2[01])\d\d`
	cased = `\p{Lu}\p{Ll}`
)

var (
	// notNumbers matches dates, times, addresses, versions and hashes. A figure must lie wholly inside a match.
	notNumbers = pattern(strings.Join([]string{
		`\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+(?:Z|[-+][\d:]+)?)?`, `\b\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b`,
		`\b` + year + `[-/–](?:W?\d\d|Q\d)\b`, `\b\d\d?/` + year + `\b`, `\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[-+]\d\d)?`,
		`\b\d\d?\s?(?i:[ap]m\b|[ap]\.m\.)`, `\b` + days + `\.?[ -](?:of )?` + month, `\b` + month + ` ` + days + `\b`,
		`\d+[年月日]`, `\b\w+://\S+`, `\b\d+(?:\.\d+)*\.\d\d?(?:\.\d+)+\b`, `\b\w{8}(?:-\w{4}){3}-\w{12}\b`,
	}, "|"))
	nameBefore    = pattern(`[` + cased + `_][\d.]*$|[` + cased + `]\d*-$`)
	codeBefore    = pattern(`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|R|kr)$|(?i:\btop-)$`)
	nameAfter     = pattern(`^(?:(?:st|nd|rd|th)\b|_|[` + cased + `]+\d|\p{Lu})`)
	codeAfter     = pattern(`^(?:USD|EUR|GBP|CHF|JPY|[KMGT]i?B|[MG]Wh?|X)\b`)
	stepBefore    = pattern(`(?i)\b(?:step|table|figure|chart|query|row|column|line|part|option|section|finding|note|version|per)\s$`)
	lineStart     = pattern(`(?:^|\n)[ |]*$`)
	markerAfter   = pattern(`^[.)]\s+\S`)
	bracketBefore = pattern(`(?:^|[:;,.\n]|and|or)\s*\($`)
	idBefore      = pattern(`(?i)(?:#|\b(?:no\.|id:?|rank(?:ed)?|quarter|week|month|day|hour))\s?$`)
	periodBefore  = pattern(`(?i)\b(?:last|past|next|previous|trailing)\s$`)
	periodAfter   = pattern(`^[ -](?:hour|day|week|month|quarter|year)`)
	yearLike      = pattern(`^` + year + `$`)
	amountBefore  = pattern(`(?i)\b(?:there (?:are|were|is|was)|ha(?:s|ve|d)|sold|contains?|total(?:l?ed|s)?(?: of| is| was|:)?|count(?: of| is| was|:)|(?:sum|average|mean) (?:of|is|was))\s+$`)
	words         = pattern(`\pL+`)
)

// roles says what each figure of a wording does.
func roles(wording string, all []figure, asked []question) []role {
	masked := notNumbers().FindAllStringIndex(wording, -1)
	roles := make([]role, len(all))
	rank := 0
	for i, f := range all {
		lead, tail := before(wording, f.start), after(wording, f.end)
		inside := func(at []int) bool { return at[0] <= f.digitsEnd-len(f.digits) && f.end <= at[1] && f.currency == "" }
		switch {
		case f.digits == strconv.Itoa(rank+1) && opensRow(lead, tail):
			roles[i], rank = tag, rank+1
		case slices.ContainsFunc(masked, inside), inName(f, lead, tail), numbersLayout(f, lead, tail):
			roles[i] = ignored
		case isTag(f, lead, tail):
			roles[i] = tag
		default:
			roles[i] = roleInQuestion(f, wording, asked)
		}
	}
	return roles
}

// opensRow reports whether a figure fills the first cell of a row in a table.
func opensRow(lead, tail string) bool {
	return lineStart().MatchString(lead) && strings.HasPrefix(strings.TrimLeft(tail, " ."), "|")
}

func inName(f figure, lead, tail string) bool {
	return f.sign+f.currency == "" && nameBefore().MatchString(lead) && !codeBefore().MatchString(lead) ||
		f.bare() && nameAfter().MatchString(tail) && !codeAfter().MatchString(tail)
}

// numbersLayout reports whether a figure numbers a step, a heading or a list that Markdown does not see.
func numbersLayout(f figure, lead, tail string) bool {
	if !f.bare() {
		return false
	}
	short := len(f.digits) <= 2
	return stepBefore().MatchString(lead) ||
		short && lineStart().MatchString(lead) && markerAfter().MatchString(tail) ||
		short && bracketBefore().MatchString(lead) && strings.HasPrefix(tail, ") ")
}

func isTag(f figure, lead, tail string) bool {
	if !f.bare() || strings.Trim(f.digits, "0123456789") != "" {
		return false
	}
	return len(f.digits) > 1 && f.digits[0] == '0' || idBefore().MatchString(lead) ||
		periodBefore().MatchString(lead) && periodAfter().MatchString(tail) ||
		yearLike().MatchString(f.digits) && !amountBefore().MatchString(lead)
}

// roleInQuestion leaves alone a number that keeps a neighbour from the question, as in "top 3":
// a cell that happens to hold it is not where it came from.
func roleInQuestion(f figure, wording string, asked []question) role {
	found := quantity
	for _, q := range asked {
		for _, a := range q.figures {
			if !sameAmount(a, f) {
				continue
			}
			found = echo
			ours, theirs := neighbours(wording, f), neighbours(q.text, a)
			for side, word := range ours {
				if len(word) > 2 && word == theirs[side] && word != "was" && word != "were" && word != "are" {
					return ignored
				}
			}
		}
	}
	return found
}

func sameAmount(a, b figure) bool {
	if len(a.readings) == 0 || len(b.readings) == 0 {
		return a.digits == b.digits
	}
	x, y := a.readings[0].value*math.Pow10(powers[a.unit]), b.readings[0].value*math.Pow10(powers[b.unit])
	return (a.percent() || !b.percent()) && math.Abs(x-y) <= 1e-9*x
}

// neighbours returns the words before and after a figure.
func neighbours(text string, f figure) [2]string {
	var sides [2]string
	if found := words().FindAllString(before(text, f.start), -1); len(found) > 0 {
		sides[0] = strings.ToLower(found[len(found)-1])
	}
	sides[1] = strings.ToLower(words().FindString(after(text, f.end)))
	return sides
}
