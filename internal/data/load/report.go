package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"scaup/display"
	"scaup/internal/table"
)

// Report tells what a load made and each guess that it took.
type Report struct {
	// Table is the table's name, and SQL that name as a query spells it.
	Table, SQL string
	Files      []string
	Rows       int64
	Columns    []table.Column
	// Notes are guesses and tidying. Warnings need the user's attention.
	Notes, Warnings []string
	// Kept says why nothing was loaded, under KeepEdits.
	Kept string
}

// summary is one line, such as "Loaded 3 rows and 2 columns from sales.csv into sales."
func (r *Report) summary() string {
	if r.Kept != "" || r.Table == "" {
		return r.Kept
	}
	from := r.Files[0]
	if len(r.Files) > 1 {
		from = display.Count(int64(len(r.Files)), "file")
	}
	return fmt.Sprintf("Loaded %s and %s from %s into %s.", display.Count(r.Rows, "row"), display.Count(int64(len(r.Columns)), "column"), from, r.SQL)
}

// Show tells the user what was loaded, each guess and each warning.
func (r *Report) Show(out display.Sink) {
	if text := strings.TrimSpace(strings.Join(append([]string{r.summary()}, r.Notes...), "\n")); text != "" {
		out.Show(display.Note(text))
	}
	for _, warning := range r.Warnings {
		out.Show(display.Warning(warning))
	}
}

// String is the whole report as plain text.
func (r *Report) String() string {
	columns := make([]string, len(r.Columns))
	for i, c := range r.Columns {
		columns[i] = c.Name + " " + c.Type
	}
	lines := append([]string{r.summary(), "Columns: " + strings.Join(columns, ", ")}, r.Notes...)
	for _, warning := range r.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	return strings.Join(lines, "\n")
}

type remark struct {
	files, columns []string
	// topic is the same for remarks that differ only in their examples.
	topic, text string
	warning     bool
}

type remarks []remark

func (r *remarks) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	*r = append(*r, remark{topic: text, text: text})
}

func (r *remarks) warn(format string, args ...any) {
	r.note(format, args...)
	(*r)[len(*r)-1].warning = true
}

// noteColumn says a thing once for all the columns that it is true of, with the first one's example.
func (r *remarks) noteColumn(name, format string, args ...any) {
	r.noteTopic(name, format, fmt.Sprintf(format, args...))
}

func (r *remarks) noteTopic(name, topic, text string) *remark {
	i := slices.IndexFunc(*r, func(old remark) bool { return old.topic == topic })
	if i < 0 {
		i, *r = len(*r), append(*r, remark{topic: topic, text: text})
	}
	(*r)[i].columns = append((*r)[i].columns, name)
	return &(*r)[i]
}

// adopt takes over one file's remarks, and says a thing once for all the files that it is true of.
func (r *remarks) adopt(others remarks, file string, nameFile bool) {
	for _, other := range others {
		if nameFile {
			i := slices.IndexFunc(*r, func(old remark) bool { return old.topic == other.topic && slices.Equal(old.columns, other.columns) })
			if i >= 0 {
				(*r)[i].files = append((*r)[i].files, file)
				continue
			}
			other.files = []string{file}
		}
		*r = append(*r, other)
	}
}

func (r *remarks) lines() (notes, warnings []string) {
	for _, m := range *r {
		text := m.text
		for _, subject := range [][]string{m.columns, m.files} {
			if len(subject) > 0 {
				text = list(subject) + ": " + text
			}
		}
		if m.warning {
			warnings = append(warnings, text)
		} else {
			notes = append(notes, text)
		}
	}
	return shortList(notes), shortList(warnings)
}

func shortList(lines []string) []string {
	const shown = 100
	if len(lines) <= shown {
		return lines
	}
	return append(lines[:shown], fmt.Sprintf("There are %d more. Load fewer files or columns to see them.", len(lines)-shown))
}

// list joins names for a message, and cuts a long list short.
func list(names []string) string {
	const shown = 12
	return strings.Join(names[:min(shown, len(names))], ", ") + andMore(int64(max(0, len(names)-shown)))
}

// quote shows a value from a file in a message.
func quote(value string) string { return strconv.Quote(runewidth.Truncate(value, 60, "…")) }

// place names rows in messages: lines of a text file, rows of a sheet, records of JSON.
type place struct{ file, unit string }

func (p place) at(line int) string { return p.unit + " " + strconv.Itoa(line) }

// cite gives the first of a tally, such as `"n/a" on line 7`.
func (p place) cite(t tally) string { return quote(t.text) + " on " + p.at(t.line) }

func (p place) refuse(line int, cause, fix string) error {
	return &refusal{p.file + ", " + p.at(line), cause, fix}
}

// refusal is a fault in a file, with the step that settles it.
type refusal struct{ where, cause, fix string }

func (r *refusal) Error() string {
	return fmt.Sprintf("%s: %s. Nothing was loaded.\n%s", r.where, r.cause, r.fix)
}

// tally counts things of one sort and remembers the first.
type tally struct {
	count int64
	line  int
	text  string
}

func (t *tally) add(line int, text string) {
	if t.count == 0 {
		t.line, t.text = line, strings.Clone(text)
	}
	t.count++
}

func (t *tally) seen() bool { return t.count > 0 }
