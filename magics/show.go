package magics

import (
	"fmt"
	"time"

	"scaup/display"
)

// ShowResult shows b, as the cell's value if nothing follows in the cell.
func (c *Call) ShowResult(b display.Bundle) {
	if c.last {
		c.Out.Result(b)
	} else {
		c.Out.Show(b)
	}
}

// showList shows rows, or says why there are none.
func (c *Call) showList(headers []string, rows [][]string, none string) {
	if len(rows) == 0 {
		c.Out.Show(display.Note(none))
		return
	}
	c.ShowResult(display.Listing(headers, rows))
}

func (c *Call) notef(format string, args ...any) {
	c.Out.Show(display.Note(fmt.Sprintf(format, args...)))
}

func (c *Call) warn(warnings []string) {
	for _, warning := range warnings {
		c.Out.Show(display.Warning(warning))
	}
}

func (c *Call) warnOf(problems []error) {
	for _, problem := range problems {
		c.Out.Show(display.Warning(problem.Error()))
	}
}

// localTime is a time for a listing, or nothing if timings are off.
func (c *Call) localTime(t time.Time) string {
	if !c.settings.timings {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04")
}

func fileSize(bytes int64) string {
	size, unit := float64(bytes), ""
	for _, larger := range []string{"kB", "MB", "GB"} {
		if size >= 1000 {
			size, unit = size/1000, larger
		}
	}
	if unit == "" {
		return display.Count(bytes, "byte")
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}
