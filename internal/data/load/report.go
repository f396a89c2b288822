package load

import (
	"fmt"
	"slices"
	"strings"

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
	if r.Kept != "" {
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
	out.Show(display.Note(strings.Join(append([]string{r.summary()}, r.Notes...), "\n")))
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

func (r *remarks) noteTopic(name, topic, text string) {
	if i := slices.IndexFunc(*r, func(old remark) bool { return old.topic == topic }); i >= 0 {
		(*r)[i].columns = append((*r)[i].columns, name)
		return
	}
	*r = append(*r, remark{columns: []string{name}, topic: topic, text: text})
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
