package claims

import (
	"fmt"
	"slices"
	"strings"
)

var timeUnits = map[string]trait{
	"minute": inMinutes, "minutes": inMinutes, "mins": inMinutes,
	"hour": inHours, "hours": inHours, "hrs": inHours, "day": inDays, "days": inDays,
}

// Words in the names of columns.
const (
	percentName wordSet = "pct percent percentage perc prozent"
	pointsName  wordSet = "pts pp ppt"
	changeName  wordSet = "change chg delta growth yoy mom qoq wow increase gain lift"
	growthName  wordSet = "growth yoy mom qoq wow"
	countName   wordSet = "n cnt count num number"
	scaledName  wordSet = "k m mn bn thousands millions billions"
	// A column named for a fall holds one as a positive number.
	fallName wordSet = "drop decline decrease loss lost reduction fall shortfall saving"
	// These say which end of a column is the better one.
	badName  wordSet = "delay late cancel cancelled churn cost error defect refund return wait readmission complaint"
	goodName wordSet = "revenue sale profit margin income rating score retention conversion ontime"
)

func traitOfName(name string) (t trait) {
	words := words().FindAllString(strings.ToLower(camelHump().ReplaceAllString(name, "$1 $2")), -1)
	for i, word := range words {
		switch {
		case percentName.has(word):
			t |= isPercent
		case pointsName.has(word) || word == "points" && slices.ContainsFunc(words, func(w string) bool { return changeName.has(w) || w == "diff" }):
			t |= isPercent | isPoints | isDifference
		case changeName.has(word):
			t |= isDifference | isChange
		case i > 0 && i == len(words)-1 && scaledName.has(word):
			t |= isScaled
		case i > 0 && i == len(words)-1 && word == "min":
			t |= inMinutes
		case strings.HasSuffix(word, "s") && !slices.Contains(words, "per"):
			t |= timeUnits[word]
		}
	}
	if strings.Contains(name, "%") {
		t |= isPercent
	}
	return t
}

// addTraitsOfName adds what the name says where the SQL says nothing against it.
func (c *Column) addTraitsOfName() {
	named := traitOfName(c.Name)
	if c.traits.has(isRatio) && !c.traits.has(isPercent) && c.largest <= 1 || c.traits.has(isCount) {
		named &^= isPercent
	}
	if c.traits.has(anyTime|isCount) || strings.ContainsAny(c.Name, "0123456789") {
		named &^= anyTime
	}
	c.traits |= named
	if c.nameHas(fallName) {
		c.traits &^= isChange
	}
	if c.whole() && !c.traits.has(isPercent|isRatio|isDifference|anyTime) &&
		(c.nameHas(countName) || c.traits == 0 && strings.HasSuffix(c.Name, "s") && !c.nameHas(goodName)) {
		c.traits |= isCount
	}
}

func (c *Column) nameHas(set wordSet) bool {
	return slices.ContainsFunc(words().FindAllString(strings.ToLower(c.Name), -1), func(w string) bool { return set.has(w) || set.has(strings.TrimSuffix(w, "s")) })
}

// IsRelative reports whether the column is a change or a difference, and whether that is in percent or points.
func (c *Column) IsRelative() (difference, percent bool) {
	return c.traits.has(isDifference), c.traits.has(isPercent)
}

// IsFraction reports whether the column is a ratio that was not multiplied by 100.
func (c *Column) IsFraction() bool { return c.traits.has(isRatio) && !c.traits.has(isPercent) }

func (c *Column) isShare() bool { return c.traits.has(isPercent) || c.IsFraction() && c.largest <= 1 }

// polarity is 1 if more is better, -1 if less is, and 0 if the name does not say.
func (c *Column) polarity() int {
	bad, good := c.nameHas(badName), c.nameHas(goodName) || strings.Contains(strings.ToLower(c.Name), "on_time")
	switch {
	case bad == good || c.traits.has(isDifference):
		return 0
	case bad:
		return -1
	default:
		return 1
	}
}

// unitMismatch says why a figure cannot be a column's value times 10^shift, or returns "".
func (c *Column) unitMismatch(f *claim, shift int) string {
	t := c.traits
	switch {
	case f.unitInCaption && shift == 0:
	case f.percent():
		return c.percentMismatch(f, shift)
	case f.physical != "" && f.unit == "":
		return c.prefixMismatch(f.physical, shift)
	case shift != -powers[f.unit] && shift == 0 && !t.has(isScaled) && !f.mayBeMetres():
		return fmt.Sprintf("%s is not in %ss", c.Name, scaleName(powers[f.unit]))
	case f.money && t.has(isCount) && !t.has(isDifference) && c.namedForRows():
		return c.Name + " is a count, not money"
	case (f.money || f.time != 0) && t.has(isPercent):
		return c.Name + " is a percentage"
	case f.time != 0 && t.has(anyTime) && !t.has(f.time):
		return fmt.Sprintf("%s is in %s", c.Name, t&anyTime)
	}
	return ""
}

// prefixMismatch holds GWh against a column named mwh.
func (c *Column) prefixMismatch(unit string, shift int) string {
	const prefixes = " kmgt"
	unit = strings.ToLower(unit)
	for _, w := range words().FindAllString(strings.ToLower(c.Name), -1) {
		own, stated := strings.IndexByte(prefixes, w[0]), strings.IndexByte(prefixes, unit[0])
		if len(w) > 1 && w[1:] == unit[1:] && own > 0 && stated > 0 && shift != 3*(own-stated) {
			return c.Name + " is in " + w
		}
	}
	return ""
}

// namedForRows is false for a whole number that is only taken for a count since its name is a plural, such as fees.
func (c *Column) namedForRows() bool { return c.nameHas(countName) || c.counted }

func (c *Column) percentMismatch(f *claim, shift int) string {
	t := c.traits
	switch {
	case t.has(isCount|isAmount|anyTime) && !t.has(isPercent|isRatio):
		return c.Name + " is not a percentage"
	case shift == 2 && t.has(isPercent) && (c.largest > 1 || t.has(isRatio)):
		return c.Name + " is a percentage already"
	case shift == 0 && c.IsFraction() && c.largest <= 1:
		return c.Name + " is a fraction, not a percentage"
	case !f.points && t.has(isPoints):
		return c.Name + " is in percentage points, not percent"
	case f.points && !t.has(isPoints) && c.nameHas(growthName) && t.has(isRatio):
		return c.Name + " is a change in percent, not in points"
	}
	return ""
}

func scaleName(power int) string {
	return map[int]string{3: "thousand", 6: "million", 9: "billion", 12: "trillion"}[power]
}
