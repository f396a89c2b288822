package workbook

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"scaup/internal/text/lazy"
)

const (
	odsContent = "content.xml"
	// maxRepeatedCells refuses a sheet in which a few bytes stand for billions of filled cells.
	maxRepeatedCells = 10_000_000
)

func openODS(ctx context.Context, archive *zip.Reader) (sheets []Sheet, err error) {
	style, hidden := "", map[string]bool{}
	err = scan(ctx, archive, odsContent, func(t *tag) bool {
		switch {
		case t.starts("style"):
			style = t.attribute("name")
		case t.starts("table-properties"):
			hidden[style] = t.attribute("display") == "false"
		case t.starts("table"):
			before := len(sheets)
			sheets = append(sheets, Sheet{t.attribute("name"), hidden[t.attribute("style-name")], func(ctx context.Context, out *output) error {
				return scan(ctx, archive, odsContent, (&odsSheet{out: out, before: before, cell: Cell{Row: 1}}).visit)
			}})
		}
		return true
	})
	return sheets, err
}

type odsSheet struct {
	out    *output
	before int // sheets still to pass over; negative inside the wanted one
	row    []Cell
	cell   Cell
	// How often the present row and cell are repeated, and how many cells all repeated rows have made.
	rows, columns, repeated int
	shown                   []byte // the cell's paragraphs
	paragraphs              int
	inCell, inParagraph     bool
	// aside is how deep the reader is in a comment or a drawing, whose text is not the cell's.
	aside int
}

func count(t *tag, attribute string) int {
	n, _ := strconv.Atoi(t.attribute(attribute))
	return min(max(n, 1), MaxRows)
}

func (s *odsSheet) visit(t *tag) bool {
	if s.passesOver(t) {
		return true
	}
	if t.starts("table") {
		s.before--
	}
	if s.before >= 0 {
		return true
	}
	switch string(t.name) {
	case "table":
		return !t.closes
	case "table-row":
		s.visitRow(t)
	case "table-cell", "covered-table-cell":
		if s.inCell = !t.closes; t.opens {
			s.startCell(t)
		}
		if t.closes {
			s.finishCell()
		}
	default:
		s.visitText(t)
	}
	return s.out.err == nil
}

// passesOver is true of the tags of anything in a cell but its text. There are too many kinds of drawing to list.
func (s *odsSheet) passesOver(t *tag) bool {
	if s.aside == 0 {
		switch name := string(t.name); {
		case !s.inCell || t.closes, name == "p", name == "list", name == "list-item", s.inParagraph && name != "annotation":
			return false
		}
	}
	if t.opens {
		s.aside++
	}
	if t.closes {
		s.aside--
	}
	return true
}

func (s *odsSheet) visitRow(t *tag) {
	if t.opens {
		s.row, s.rows, s.cell.Column = s.row[:0], count(t, "number-rows-repeated"), 0
		if visibility := t.attribute("visibility"); visibility != "" && visibility != "visible" {
			s.out.Hidden = append(s.out.Hidden, s.cell.Row)
		}
	}
	if !t.closes {
		return
	}
	if s.repeated += (s.rows - 1) * len(s.row); s.repeated > maxRepeatedCells {
		s.out.err = errors.New("it repeats its cells many millions of times")
	}
	for i := 0; i < s.rows && len(s.row) > 0 && s.out.err == nil; i++ {
		for _, c := range s.row {
			c.Row += i
			s.out.add(c)
		}
	}
	s.cell.Row += s.rows
}

func (s *odsSheet) visitText(t *tag) {
	if s.inParagraph {
		s.shown = append(s.shown, t.before...)
	}
	switch {
	case string(t.name) == "p":
		if s.inParagraph = !t.closes; t.opens {
			if s.paragraphs++; s.paragraphs > 1 {
				s.shown = append(s.shown, '\n')
			}
		}
	case t.starts("s"):
		s.shown = append(s.shown, strings.Repeat(" ", min(count(t, "c"), 1000))...)
	case t.starts("tab"):
		s.shown = append(s.shown, '\t')
	case t.starts("line-break"):
		s.shown = append(s.shown, '\n')
	}
}

func (s *odsSheet) startCell(t *tag) {
	c := &s.cell
	s.shown, s.paragraphs, s.columns, c.Kind, c.Text = s.shown[:0], 0, count(t, "number-columns-repeated"), Text, ""
	s.out.merge(c.Column, c.Row, c.Row+count(t, "number-rows-spanned")-1)
	switch t.attribute("value-type") {
	case "float", "percentage", "currency":
		c.Kind, c.Text = (&styles{}).number(t.attribute("value"), 0)
	case "date":
		c.Text = strings.TrimSuffix(t.attribute("date-value"), "T00:00:00")
	case "time":
		if days, ok := daysIn(t.attribute("time-value")); ok {
			c.Kind, c.Text = numberStyle{clock: true, elapsed: days < 0 || days >= 1}.format(days, false)
		}
	case "string":
		c.Text = t.attribute("string-value")
	case "boolean":
		c.Text = t.attribute("boolean-value")
	case "error":
		c.Kind = Error
	case "":
		if t.attribute("formula") != "" && t.closes {
			s.out.Unsaved = append(s.out.Unsaved, c.Row)
		}
	}
}

var isoDuration = lazy.Regexp(`^(-?)P(?:0+Y)?(?:0+M)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$`)

// daysIn reads a duration such as PT13H05M00S or P1DT2H. One with months has no length in days.
func daysIn(duration string) (days float64, ok bool) {
	parts := isoDuration().FindStringSubmatch(duration)
	if parts == nil {
		return 0, false
	}
	for i, perDay := range []float64{1, 24, 24 * 60, 24 * 60 * 60} {
		n, _ := strconv.ParseFloat(parts[1]+parts[2+i], 64) // A part that is left out counts as 0.
		days += n / perDay
	}
	return days, true
}

func (s *odsSheet) finishCell() {
	c, shown := s.cell, unescape(s.shown)
	if c.Kind == Number && len(shown) > len(c.Text) && strings.TrimLeft(shown, "0") == c.Text {
		c.Kind, c.Text = Code, shown
	}
	// LibreOffice saves the booleans of a workbook that came from Excel as numbers.
	if c.Kind == Number && (c.Text == "1" && shown == "TRUE" || c.Text == "0" && shown == "FALSE") {
		c.Kind, c.Text = Text, strings.ToLower(shown)
	}
	c.Text = cmp.Or(c.Text, shown)
	for s.cell.Column += s.columns; c.Text != "" && c.Column < min(s.cell.Column, MaxColumns); c.Column++ {
		s.row = append(s.row, c)
	}
}
