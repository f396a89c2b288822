package magics

import (
	"fmt"
	"strings"

	"scaup/internal/sql/sqltext"
)

// lineLabel turns an offset in a cell, into which %sql --file has put files, into the line that the user sees.
type lineLabel struct {
	// file is the one that the step came from, if any.
	file string
	// skipped is how many lines before the step do not count.
	skipped int
}

func (l lineLabel) at(cell string, offset int) string {
	line := fmt.Sprint("line ", 1+strings.Count(cell[:offset], "\n")-l.skipped)
	if l.file == "" {
		return line
	}
	return l.file + ", " + line
}

// within is the label for a cell that %run took from the place that origin labels.
func (l lineLabel) within(origin lineLabel) lineLabel {
	if l.file != "" {
		return l
	}
	return lineLabel{file: origin.file, skipped: l.skipped + origin.skipped}
}

// blame names the file, if there is one, in an error of a whole cell.
func (l lineLabel) blame(err error) error {
	if err == nil || l.file == "" {
		return err
	}
	return fmt.Errorf("%w\n\n%s", present(err), l.at("", 0))
}

// checkIncluded refuses a file that holds no SQL, or that holds a magic, which would run as if it were typed in the cell.
func (p cellParser) checkIncluded(file, script string) error {
	if sqltext.Trim(script) == "" {
		return fmt.Errorf("%s holds no SQL to run", file)
	}
	p.cell = script
	for t := p.next(0); t.Kind != sqltext.End; t = p.next(max(t.End, p.statementEnd(t.Start))) {
		if t.Is("%") {
			_, _, end := p.nameAt(t.Start)
			return fmt.Errorf("%s: %s is a magic, and --file takes only SQL. Nothing was run. Use %%run for such a file",
				lineLabel{file: file}.at(script, t.Start), script[t.Start:end])
		}
	}
	return nil
}
