package load

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"scaup/internal/data/load/workbook"
	"scaup/internal/text/lazy"
	"scaup/internal/text/suggest"
)

// sheet is a worksheet's filled cells, copied to a temporary file, since they are read more than once
// and a sheet lists its merged cells only after them.
type sheet struct {
	workbook.Details
	name string
	path string
	// rows counts the filled rows, and wide those of the first few that look like a table's.
	rows, wide int
	typed      bool // those hold a number or a date
	merged     tally
}

var coverName = lazy.Regexp(`(?i)^(table of )?(index|contents?|notes?|cover|read ?me|about|info|metadata|inhalt|sommaire)([ _]?(sheet|page))? *$`)

// isCover reports whether a short sheet with lone lines of words is named as a cover, or has many of them and no figures.
func (s *sheet) isCover() bool {
	return s.rows < sampleRows && (s.wide < s.rows && coverName().MatchString(s.name) || 3*s.wide <= 2*s.rows && !s.typed)
}

var cellTypes = [...]cellType{workbook.Number: numberCell, workbook.Code: codeCell, workbook.Duration: durationCell, workbook.Error: errorCell}

// readWorkbook surveys one sheet of an xlsx, xls or ods file.
func (l *loader) readWorkbook(ctx context.Context, f file) (*block, error) {
	input, size, err := l.openPlain(ctx, f)
	if err != nil {
		return nil, err
	}
	sheets, err := workbook.Open(ctx, input, size, f.checkUnpacked)
	if err != nil {
		return nil, notAWorkbook(ctx, f, err)
	}
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = s.Name
	}
	wanted := f.sheet
	if i := find(names, f.part); wanted == "" && i >= 0 && strings.EqualFold(strings.TrimSpace(names[i]), f.part) {
		wanted, f.part = f.part, ""
	}
	if i := find(names, wanted); wanted == "" {
		sheets = slices.DeleteFunc(sheets, func(s workbook.Sheet) bool { return s.Hidden })
	} else if sheets = sheets[max(i, 0) : i+1]; i < 0 {
		return nil, fmt.Errorf("%s has no sheet %s.%s Its sheets are: %s", f.name, wanted, suggest.Hint(wanted, names), list(names))
	}
	s, err := l.firstWithTable(ctx, f, sheets)
	if err != nil {
		return nil, err
	}
	b, err := (&textFile{place: place{f.name, "row"}, source: f, settings: l.settings, open: s.open}).survey(ctx, l.settings.area, f.part)
	if err != nil {
		return nil, err
	}
	if others := slices.DeleteFunc(names, func(name string) bool { return name == s.name }); wanted == "" && len(others) > 0 {
		var first remarks
		first.note("Read the sheet %s. --sheet picks another: %s.", s.name, list(others))
		b.remarks = append(first, b.remarks...)
	}
	s.explain(b)
	return b, nil
}

func notAWorkbook(ctx context.Context, f file, err error) error {
	if refused := new(refusal); ctx.Err() != nil || errors.As(err, &refused) {
		return errors.Join(ctx.Err(), err)
	}
	return &refusal{f.name, "it cannot be read as a workbook (" + err.Error() + ")", "Save it again as .xlsx with no password, or as CSV."}
}

// firstWithTable tells a sheet of data from one of notes.
func (l *loader) firstWithTable(ctx context.Context, f file, sheets []workbook.Sheet) (best *sheet, err error) {
	for _, candidate := range sheets {
		s, err := l.copySheet(ctx, candidate)
		if err != nil {
			return nil, notAWorkbook(ctx, f, err)
		}
		if s.wide > 1 && !s.isCover() {
			return s, nil
		}
		if best == nil || best.rows == 0 || best.wide < 2 && s.wide > 1 {
			best = s
		}
	}
	if best == nil {
		return nil, &refusal{f.name, "it has no visible sheet", "Name one with --sheet."}
	}
	return best, nil
}

func (l *loader) copySheet(ctx context.Context, from workbook.Sheet) (*sheet, error) {
	file, err := l.tempFile("sheet")
	if err != nil {
		return nil, err
	}
	s, out := &sheet{name: from.Name, path: file.Name()}, bufio.NewWriterSize(&limitedWriter{file, maxUnpackedBytes}, chunkBytes)
	row, lastWide := 0, 0
	s.Details, err = from.Read(ctx, func(c workbook.Cell) error {
		if (c.Row == row || c.Kind == workbook.Number) && c.Row != lastWide && s.rows < sampleRows {
			s.wide, lastWide = s.wide+1, c.Row
		}
		s.typed = s.typed || c.Row == lastWide && isTyped(cell{text: c.Text})
		if c.Row != row {
			s.rows, row = s.rows+1, c.Row
		}
		head := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(c.Row)<<32|uint64(c.Column)<<8|uint64(cellTypes[c.Kind]))
		_, err := out.Write(append(binary.LittleEndian.AppendUint32(head, uint32(len(c.Text))), c.Text...))
		return err
	})
	slices.SortFunc(s.Merges, func(a, b workbook.Merge) int { return a.Top - b.Top })
	return s, errors.Join(err, out.Flush())
}

// sheetReader reads a sheet's copy. It repeats a value down the rows that it is merged over, as a reader of the sheet does.
type sheetReader struct {
	textBuffer
	*sheet
	row    record
	merges []workbook.Merge // those that have not begun
	active []mergedCell
}

type mergedCell struct {
	workbook.Merge
	cell
}

func (s *sheet) open(ctx context.Context) (recordReader, error) {
	input, err := os.Open(s.path)
	return &sheetReader{textBuffer: textBuffer{ReadCloser: input, ctx: ctx}, sheet: s, merges: s.Merges}, err
}

func (r *sheetReader) set(column int, c cell) {
	for len(r.row.cells) <= column {
		r.row.cells = append(r.row.cells, cell{})
	}
	r.row.cells[column] = c
}

func (r *sheetReader) next() (record, error) {
	const headBytes = 12
	r.row.line, r.row.cells = r.row.line+1, r.row.cells[:0]
	for {
		var where, end uint64 = 0, headBytes
		if len(r.text) >= headBytes {
			head := []byte(r.text[:headBytes])
			where, end = binary.LittleEndian.Uint64(head), end+uint64(binary.LittleEndian.Uint32(head[8:]))
		}
		switch whole := uint64(len(r.text)) >= end; {
		case !whole && !r.atEOF:
			r.row = r.row.clone()
			if err := r.fill(r.path); err != nil {
				return record{}, err
			}
		case !whole && len(r.row.cells) == 0:
			return record{}, io.EOF
		case !whole || int(where>>32) > r.row.line:
			r.fillMerged()
			return r.row, nil
		default:
			r.set(int(uint32(where)>>8), cell{r.text[headBytes:end], cellType(where)})
			r.text = r.text[end:]
		}
	}
}

func (r *sheetReader) fillMerged() {
	line := r.row.line
	r.active = slices.DeleteFunc(r.active, func(m mergedCell) bool { return m.Bottom < line })
	for i := 0; i < len(r.active) && len(r.row.cells) > 0; i++ {
		r.set(r.active[i].Column, r.active[i].cell)
		r.merged = tally{1, r.active[i].Top, r.active[i].text}
	}
	for ; len(r.merges) > 0 && r.merges[0].Top <= line; r.merges = r.merges[1:] {
		if m := r.merges[0]; m.Column >= 0 && m.Column < len(r.row.cells) && !r.row.cells[m.Column].blank() {
			r.active = append(r.active, mergedCell{m, cell{strings.Clone(r.row.cells[m.Column].text), r.row.cells[m.Column].typ}})
		}
	}
}

func (s *sheet) explain(b *block) {
	within := func(lines []int) (t tally) {
		for _, line := range lines {
			if line >= b.first && line <= b.last+1 && line <= b.settings.area.bottom {
				t.add(line, "")
			}
		}
		return t
	}
	if s.merged.line >= b.first {
		b.note("Repeated merged cells in each of their rows, such as %s.", b.cite(s.merged))
	}
	if hidden := within(s.Hidden); hidden.seen() && hidden.line <= b.last {
		b.note("Rows that the sheet hides or filters out are loaded too: %s%s.", b.at(hidden.line), andMore(hidden.count-1))
	}
	if unsaved := within(s.Unsaved); unsaved.seen() {
		b.warn("Formulas with no saved value are NULL: %s%s. Open the workbook in a spreadsheet program and save it.", b.at(unsaved.line), andMore(unsaved.count-1))
	}
}
