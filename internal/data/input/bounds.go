package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/text/lazy"
)

// numeral is a number as both SQL and a browser spell it.
var numeral = lazy.Regexp(`^-?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d{1,3})?$`)

func parseNumber(text string) *big.Rat {
	if !numeral().MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

func parseDate(text string) *big.Rat {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil
	}
	return big.NewRat(day.Unix(), 1)
}

// position gives a value's place on the control's scale.
func (c *Control) position(text string) (*big.Rat, error) {
	parse, wanted := parseNumber, "a number"
	if c.form.Control == display.DateControl {
		parse, wanted = parseDate, "a date such as 2025-01-31"
	}
	if at := parse(text); at != nil {
		return at, nil
	}
	return nil, fmt.Errorf("%s is not %s", display.Value(&text), wanted)
}

// bound makes c a control for a number or a date.
func (c *Control) bound(spec Spec) error {
	fraction := slices.ContainsFunc([]string{spec.Min, spec.Max, spec.Step}, func(text string) bool { return strings.ContainsAny(text, ".eE") })
	if c.usual == "" || spec.Provisional && spec.Min+spec.Max != "" {
		switch {
		case strings.Count(cmp.Or(spec.Min, spec.Max), "-") == 2 && parseNumber(cmp.Or(spec.Min, spec.Max)) == nil:
			c.usual = "DATE"
		case fraction:
			c.usual = "DOUBLE"
		default:
			c.usual = "INTEGER"
		}
	}
	c.form.Min, c.form.Max, c.form.Step = spec.Min, spec.Max, spec.Step
	switch {
	case c.usual == "DATE" && spec.Step != "":
		return errors.New("--step is for numbers, and " + spec.Name + " is a date")
	case c.usual == "DATE":
		c.form.Control = display.DateControl
	case !isNumber(c.usual):
		return fmt.Errorf("--min, --max and --step are for a number or a date, and %[1]s is a %[2]s. "+
			"Give it such a value, as in SET VARIABLE %[1]s = 10 or SET VARIABLE %[1]s = DATE '2025-01-31'", spec.Name, c.usual)
	case spec.Min != "" && spec.Max != "":
		c.form.Control = display.SliderControl
	default:
		c.form.Control = display.NumberControl
	}
	if err := c.checkFlags(); err != nil {
		return err
	}
	if c.whole = !fraction && (strings.Contains(c.usual, "INT") || c.usual == "BIGNUM"); c.whole {
		c.form.Step = cmp.Or(spec.Step, "1")
	} else if c.form.Control == display.SliderControl {
		c.form.Step = cmp.Or(spec.Step, c.fineStep())
	}
	return nil
}

func (c *Control) checkFlags() error {
	var at [3]*big.Rat
	for i, text := range []string{c.form.Min, c.form.Max, c.form.Step} {
		var err error
		if at[i], err = c.position(text); err != nil && text != "" {
			return fmt.Errorf("%s: %w", []string{"--min", "--max", "--step"}[i], err)
		}
	}
	switch least, most, step := at[0], at[1], at[2]; {
	case least != nil && most != nil && least.Cmp(most) > 0:
		return fmt.Errorf("--min %s is above --max %s. Swap them", c.form.Min, c.form.Max)
	case step != nil && step.Sign() <= 0:
		return errors.New("--step must be above 0")
	}
	return nil
}

// fineStep is the power of ten, at most 1, that gives the slider a hundred stops or more.
func (c *Control) fineStep() string {
	span, _ := new(big.Rat).Sub(parseNumber(c.form.Max), parseNumber(c.form.Min)).Float64()
	if span == 0 || span >= 100 {
		return "1"
	}
	return strconv.FormatFloat(math.Pow10(int(math.Floor(math.Log10(span)+1e-9))-2), 'f', -1, 64)
}

// checkRange says why a value lies off the control's scale.
func (c *Control) checkRange(text string) error {
	at, err := c.position(text)
	if err != nil {
		return err
	}
	if least, err := c.position(c.form.Min); err == nil && at.Cmp(least) < 0 {
		return fmt.Errorf("%s is below the minimum, %s", text, c.form.Min)
	}
	if most, err := c.position(c.form.Max); err == nil && at.Cmp(most) > 0 {
		return fmt.Errorf("%s is above the maximum, %s", text, c.form.Max)
	}
	return nil
}
