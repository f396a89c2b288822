package cellfmt

import "testing"

func TestFormats(t *testing.T) {
	for _, c := range [][3]string{
		{",.2f", "1234567.895", "1,234,567.90"}, {".1%", "0.1235", "12.4%"}, {".0f", "-2.5", "-3"}, {".1f", "-0.04", "0.0"},
		{",", "9007199254740993", "9,007,199,254,740,993"}, {",", "1234.50", "1,234.50"}, {",d", "1e+21", "1,000,000,000,000,000,000,000"},
		{".3f", "1.5e-03", "0.002"}, {"+.0%", "0.5", "+50%"}, {"$,.2f", "-1234.5", "-$1,234.50"}, {"−.0f", "-1", "−1"},
		{".,2f", "1234.5", "1.234,50"}, {",1f", "2.25", "2,3"}, {" .0f", "1234", "1 234"}, {",.-3f", "12500", "13,000"}, {".-3f", "4", "0"},
		{".1f/1e6", "1250000", "1.3"}, {".0f*100", "0.256", "26"}, {".0%*-1", "-0.2", "20%"}, {"%", "0.125", "12.5%"}, {".2f", "-inf", "-inf"},
		{"%B %-d, %Y", "2025-03-01", "March 1, 2025"}, {"%H:%M", "2025-03-01 14:05:00.5+02", "14:05"}, {"%b 2 Jan", "2025-03", "Mar 2 Jan"},
		{"compact", "1234567", "1.23M"}, {"$s", "-12500", "-$12.5K"}, {"s", "999999", "1M"}, {"s", "999", "999"}, {"s", "0.01234", "0.0123"}, {"s", "0", "0"},
		{".1s", "999960", "1.0M"}, {",.0s", "2.5e15", "2,500T"}, {"percent", "0.1234", "12.3%"}, {"integer", "1234.5", "1,235"},
		{".,2f €", "1234.5", "1.234,50 €"}, {"R$,.2f", "5", "R$5.00"}, {".1f/1000 km", "1250", "1.3 km"}, {"Q%q %Y", "2025-12-31", "Q4 2025"},
		{"title", "NEW YORK", "New York"}, {"", "as is", "as is"},
	} {
		format, err := Parse(c[0])
		if err != nil {
			t.Error(err)
		} else if got, err := format(c[1]); got != c[2] {
			t.Errorf("%s of %s is %q (%v), not %q", c[0], c[1], got, err, c[2])
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{{".2x", "1"}, {"..2f", "1"}, {".999f", "1"}, {"%Q", "2025-03-01"}, {".2f", "North"}, {"%Y", "12"}, {".0f", "1e99999"}} {
		if format, err := Parse(c[0]); err == nil {
			if got, err := format(c[1]); err == nil {
				t.Errorf("%s of %s gave %q", c[0], c[1], got)
			}
		}
	}
}

func FuzzNumberFormat(f *testing.F) {
	f.Add("+$,.2f/1e6", "-1234.5")
	f.Add("R$.1s/10 kg", "999999")
	f.Add(".,-1%*-100", "1e-07")
	f.Add(" ", "1234.5")
	f.Fuzz(func(t *testing.T, format, value string) {
		n, ok := ParseNumber(format)
		if !ok {
			return
		}
		again, ok := ParseNumber(n.String())
		want, _ := n.Apply(value)
		if got, _ := again.Apply(value); !ok || got != want {
			t.Errorf("%q is written %q, which gives %q, not %q", format, n, got, want)
		}
	})
}
