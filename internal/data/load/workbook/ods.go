package workbook

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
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
	inParagraph, inComment  bool
}

func count(t *tag, attribute string) int {
	n, _ := strconv.Atoi(t.attribute(attribute))
	return min(max(n, 1), MaxRows)
}

func (s *odsSheet) visit(t *tag) bool {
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
		if t.opens {
			s.startCell(t)
		}
		if t.closes {
			s.finishCell()
		}
	case "annotation", "frame", "custom-shape":
		s.inComment = !t.closes
	default:
		if !s.inComment {
			s.visitText(t)
		}
	}
	return s.out.err == nil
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
	case "time": // PT13H05M00S
		span, _ := time.ParseDuration(strings.ToLower(strings.Replace(t.attribute("time-value"), "PT", "", 1)))
		c.Kind, c.Text = numberStyle{clock: true, elapsed: span < 0 || span >= 24*time.Hour}.format(span.Hours()/24, false)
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

func (s *odsSheet) finishCell() {
	c, shown := s.cell, unescape(s.shown)
	if c.Kind == Number && len(shown) > len(c.Text) && strings.TrimLeft(shown, "0") == c.Text {
		c.Kind, c.Text = Code, shown
	}
	c.Text = cmp.Or(c.Text, shown)
	for s.cell.Column += s.columns; c.Text != "" && c.Column < min(s.cell.Column, MaxColumns); c.Column++ {
		s.row = append(s.row, c)
	}
}
