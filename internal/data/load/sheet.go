package load

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// sheet is a worksheet's values as they are stored, not as they are rounded for show.
type sheet struct {
	remarks
	name            string
	rows            []record // every row from the first
	merges          []area
	hidden, unsaved []int
}

// sheetReader turns stored values into cells.
type sheetReader struct {
	*sheet
	book     *excelize.File
	date1904 bool
	styles   map[int]numberStyle
}

func readSheet(ctx context.Context, book *excelize.File, name string) (*sheet, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	r := &sheetReader{&sheet{name: name}, book, properties.Date1904 != nil && *properties.Date1904, map[int]numberStyle{}}
	// This parses the whole sheet and so finds broken XML, at which the row iterator would just stop.
	if err := r.takeMerges(); err != nil {
		return nil, err
	}
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for line := 1; rows.Next() && ctx.Err() == nil; line++ {
		hidden := rows.GetRowOpts().Hidden
		values, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err == nil {
			err = r.addRow(line, values)
		}
		if err != nil {
			return nil, err
		}
		if hidden && len(values) > 0 {
			r.hidden = append(r.hidden, line)
		}
	}
	return r.sheet, rows.Error()
}

// takeMerges records the merged ranges and unmerges them, since excelize searches them all for every cell that it reads.
func (r *sheetReader) takeMerges() error {
	merges, err := r.book.GetMergeCells(r.name, true)
	if err != nil || len(merges) == 0 {
		return err
	}
	for _, m := range merges {
		left, top, okStart := parseCorner(m.GetStartAxis(), 1)
		_, bottom, okEnd := parseCorner(m.GetEndAxis(), 1)
		if okStart && okEnd {
			r.merges = append(r.merges, area{top: top, bottom: bottom, left: left - 1})
		}
	}
	return r.book.UnmergeCell(r.name, "A1", "XFD1048576")
}

func (r *sheetReader) addRow(line int, values []string) error {
	row := record{line, make([]cell, len(values))}
	for i, value := range values {
		address, err := excelize.CoordinatesToCellName(i+1, line)
		if err == nil {
			row.cells[i], err = r.cell(address, value, line)
		}
		if err != nil {
			return err
		}
	}
	r.rows = append(r.rows, row)
	return nil
}

func (r *sheetReader) cell(address, value string, line int) (cell, error) {
	stored, err := r.book.GetCellType(r.name, address)
	switch {
	case err != nil:
		return cell{}, err
	case value == "":
		// A formula that gives "" is stored as a string.
		formula, err := r.book.GetCellFormula(r.name, address)
		if formula != "" && stored != excelize.CellTypeFormula {
			r.unsaved = append(r.unsaved, line)
		}
		return cell{}, err
	case stored == excelize.CellTypeBool:
		return cell{text: strconv.FormatBool(value == "1" || value == "true")}, nil
	case stored == excelize.CellTypeError:
		return cell{value, errorCell}, nil
	case stored != excelize.CellTypeNumber && stored != excelize.CellTypeUnset:
		return cell{text: value}, nil
	}
	id, err := r.book.GetCellStyle(r.name, address)
	if _, known := r.styles[id]; !known {
		r.styles[id] = r.style(id)
	}
	return r.styles[id].cell(value, r.date1904), err
}

// numberStyle is what a number format says that a number means.
type numberStyle struct {
	date, clock, elapsed bool
	// zeros is the width of a format such as 00000, which shows a code.
	zeros int
}

func (r *sheetReader) style(id int) numberStyle {
	style, err := r.book.GetStyle(id)
	if err != nil {
		return numberStyle{}
	}
	switch n := style.NumFmt; {
	case style.CustomNumFmt != nil:
		return parseNumberFormat(*style.CustomNumFmt)
	case n == 46:
		return numberStyle{elapsed: true}
	case n >= 18 && n <= 21, n == 45, n == 47, n == 32, n == 33:
		return numberStyle{clock: true}
	case n >= 14 && n <= 22, n >= 27 && n <= 36, n >= 50 && n <= 58, n >= 71 && n <= 81:
		return numberStyle{date: true}
	}
	return numberStyle{}
}

func parseNumberFormat(code string) (style numberStyle) {
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return numberStyle{zeros: len(code)}
	}
	parser := nfp.NumberFormatParser()
	month := false
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			letters := strings.ToLower(token.TValue)
			switch {
			case token.TType == nfp.TokenTypeElapsedDateTimes:
				style.elapsed = true
			case token.TType != nfp.TokenTypeDateTimes:
			case strings.ContainsAny(letters, "yd"):
				style.date = true
			case strings.ContainsAny(letters, "hs"):
				style.clock = true
			default:
				month = month || strings.HasPrefix(letters, "m")
			}
		}
	}
	style.date = style.date || month && !style.clock && !style.elapsed
	return style
}

func (s numberStyle) cell(stored string, date1904 bool) cell {
	const lastSerialDay = 2958465 // the end of the year 9999
	value, err := strconv.ParseFloat(stored, 64)
	digits, rest := cutDigits(strings.TrimPrefix(stored, "-"))
	switch {
	case err != nil:
		return cell{text: stored}
	case s.elapsed || s.clock && !s.date && value >= 1 && value < 366:
		return cell{elapsedText(value), durationCell}
	case (s.date || s.clock) && math.Abs(value) <= lastSerialDay:
		return cell{text: serialText(value, s.date, date1904)}
	case rest == "" && value >= 0 && s.zeros > 0:
		return cell{strings.Repeat("0", max(0, s.zeros-len(digits))) + digits, codeCell}
	case rest == "":
		return cell{stored, numberCell}
	case math.Abs(value) < 1e21 && math.Abs(value) > 1e-7 || value == 0:
		// Excel stores 0.1 as 0.10000000000000001.
		return cell{strconv.FormatFloat(value, 'f', -1, 64), numberCell}
	}
	return cell{strconv.FormatFloat(value, 'e', -1, 64), numberCell}
}

const millisecondsPerDay = 24 * 60 * 60 * 1000

// serialText writes a count of days as a date or time. excelize's own conversion drops the milliseconds.
func serialText(days float64, isDate, date1904 bool) string {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case date1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days > 0 && days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	milliseconds := int64(math.Round(days * millisecondsPerDay))
	t := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	switch {
	case !isDate && days < 1:
		return t.Format("15:04:05.999")
	case milliseconds%millisecondsPerDay == 0:
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999")
}

func elapsedText(days float64) string {
	sign, milliseconds := "", int64(math.Round(math.Abs(days)*millisecondsPerDay))
	if days < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s%d:%s", sign, milliseconds/3_600_000, time.UnixMilli(milliseconds).UTC().Format("04:05.999"))
}
