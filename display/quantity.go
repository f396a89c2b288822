package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// separator stands between the parts of a footer.
const separator = " · "

// Thousands writes n as 1,234,567.
func Thousands[N int | int64](n N) string { return Grouped(strconv.FormatInt(int64(n), 10)) }

// Grouped puts commas between the thousands of a decimal number.
func Grouped(text string) string {
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count writes "1 row" or "1,200 rows", for a noun whose plural ends in s.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Thousands(n) + " " + noun + "s"
}

// Duration writes d as precisely as a reader cares about: 0.4 ms, 12 ms, 3.1 s, 2 min 5 s.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.1f ms", max(d.Seconds()*1000, 0.1))
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
}
