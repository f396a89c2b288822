package claims

import (
	"math"
	"strconv"
	"strings"

	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
)

const groupMarks = `'’ \x{a0}\x{202f}\x{2009}`

var (
	digitRun = lazy.Regexp(`\b\d{1,3}(?:[` + groupMarks + `]\d{3}\b)+(?:[.,]\d+)?|\B\.\d+|\d+(?:[.,]\d+)*(?:[eE][-+]?\d+\b)?`)
	// The groups of both are the whole part, its thousands mark and the fraction.
	pointStyle  = lazy.Regexp(`^(\d+|\d{1,3}(?:([,` + groupMarks + `])\d{3})+)(?:\.(\d+))?$`)
	commaStyle  = lazy.Regexp(`^(\d+|\d{1,3}(?:([.` + groupMarks + `])\d{3})+)(?:,(\d+))?$`)
	commaWriter = lazy.Regexp(`\d,\d\d?(?:[^\d,]|$)|\d\.\d{3}(?:[.,]\d|\s?€)`)
	signBefore  = lazy.Regexp(`(?:^|[^\pL\d%)\]])([-−+])\p{Sc}?$`)
	moneyBefore = lazy.Regexp(`\p{Sc}$`)
	unitAfter   = lazy.Regexp(`^(?:[\s\x{a0}\x{202f}]{0,3}(%|(?i:percentage[ -]points?|per ?cent|pp|thousand|millions?|millionen|millones|billion|milliarden|milliards?|trillion|mio|mrd|mn|bn)\b)|\s?([kKMBT]|MM)\b|(m|b)\b)`)
	letterFirst = lazy.Regexp(`^\pL`)
)

// powers gives the power of ten that a unit stands for.
var powers = map[string]int{
	"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6, "millions": 6, "millionen": 6, "millones": 6,
	"b": 9, "bn": 9, "mrd": 9, "billion": 9, "milliarden": 9, "milliard": 9, "milliards": 9, "t": 12, "trillion": 12,
}

// figure is a number as prose writes it.
type figure struct {
	// start and end take in the sign, the currency and the unit; digitsEnd is where the unit starts.
	start, digitsEnd, end int
	digits                string
	sign, currency        string
	// unit is in lower case and without the space before it.
	unit      string
	spellings []spelling
}

// spelling is one way to understand a figure's digits, since 1.234 is a thousand in much of Europe.
type spelling struct {
	value  float64
	format cellfmt.Number
	// zeros counts those at the end of a whole number, which may stand for rounding.
	zeros, significant int
}

func (f figure) percent() bool { return f.unit != "" && powers[f.unit] == 0 }

func (f figure) bare() bool { return f.sign+f.currency+f.unit == "" }

// figures finds the numbers in the wording of a text.
func figures(text, wording string) []figure {
	commas := commaWriter().MatchString(wording) || !isEnglish(wording)
	var all []figure
	for _, at := range digitRun().FindAllStringIndex(wording, -1) {
		digits := wording[at[0]:at[1]]
		parts := []string{digits}
		if len(spellings(digits, true)) == 0 {
			parts = strings.Split(digits, ",")
		}
		start := at[0]
		for _, part := range parts {
			f := figure{start: start, digitsEnd: start + len(part), digits: part, spellings: spellings(part, commas)}
			f.extend(text, wording)
			all, start = append(all, f), f.digitsEnd+1
		}
	}
	return all
}

// extend takes in what surrounds the digits, as far as no markup stands between.
func (f *figure) extend(text, wording string) {
	lead := before(wording, f.start)
	if m := signBefore().FindStringSubmatch(lead); m != nil {
		f.sign = m[1]
	}
	// An escaped dollar is left to the Markdown around the number.
	if currency := moneyBefore().FindString(lead); !strings.HasSuffix(lead, `\`+currency) {
		f.currency = currency
	}
	f.start -= len(f.sign + f.currency)
	f.end = f.digitsEnd
	if m := unitAfter().FindStringSubmatch(after(wording, f.end)); m != nil && !strings.Contains(m[0], "\n") &&
		(m[1] == "%" || !letterFirst().MatchString(after(wording, f.end+len(m[0])))) {
		f.unit = strings.ToLower(m[1] + m[2] + m[3])
		if strings.HasPrefix(text[f.end:], m[0]) {
			f.end += len(m[0])
		}
	}
}

// spellings takes a lone comma or point for a thousands mark or a decimal one as the writer's other numbers suggest.
func spellings(digits string, commas bool) []spelling {
	var all []spelling
	if r, ok := read(pointStyle().FindStringSubmatch(digits), "."); ok {
		all = append(all, r)
	}
	if r, ok := read(commaStyle().FindStringSubmatch(digits), ","); ok && (len(all) == 0 || commas && r.value != all[0].value) {
		all = append(all, r)
	}
	return all
}

func read(parts []string, point string) (spelling, bool) {
	if parts == nil {
		return spelling{}, false
	}
	whole, group, fraction := parts[1], parts[2], parts[3]
	if group != "" {
		whole = strings.ReplaceAll(whole, group, "")
	}
	value, err := strconv.ParseFloat(whole+"."+fraction, 64)
	r := spelling{value: value, format: cellfmt.Number{Group: group, Point: point, Places: len(fraction)}}
	if fraction == "" {
		r.significant = len(strings.TrimRight(whole, "0"))
		r.zeros = len(whole) - max(1, r.significant)
	}
	const maxDigits = 60
	return r, err == nil && len(whole+fraction) <= maxDigits
}

// contextBytes is how much text around a number can say what it is.
const contextBytes = 40

func before(text string, at int) string { return text[max(0, at-contextBytes):at] }

func after(text string, at int) string { return text[at:min(len(text), at+contextBytes)] }

// amount is the figure's magnitude with its thousands or millions, or NaN if its digits are no number.
func (f figure) amount() float64 {
	if len(f.spellings) == 0 {
		return math.NaN()
	}
	return f.spellings[0].value * math.Pow10(powers[f.unit])
}

// digitCount is how many significant digits the figure has. The fewer, the likelier a cell fits it by chance.
func (f figure) digitCount() int {
	digits := strings.TrimLeft(strings.Join(periodPart().FindAllString(f.digits, -1), ""), "0")
	if len(f.spellings) > 0 && f.spellings[0].format.Places == 0 {
		digits = strings.TrimRight(digits, "0")
	}
	return len(digits)
}
