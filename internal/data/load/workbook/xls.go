package workbook

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// The records of BIFF5 and BIFF8 that bear on values, by their names in [MS-XLS].
const (
	recordBOF, recordEOF, recordContinue               = 0x809, 0x0a, 0x3c
	recordFilePass, recordCodePage, recordDate1904     = 0x2f, 0x42, 0x22
	recordFormat, recordXF, recordSheet, recordSST     = 0x41e, 0xe0, 0x85, 0xfc
	recordNumber, recordRK, recordMulRK, recordBoolErr = 0x203, 0x27e, 0xbd, 0x205
	recordLabel, recordRString, recordLabelSST         = 0x204, 0xd6, 0xfd
	recordFormula, recordString                        = 0x06, 0x207
	recordRow, recordMergeCells                        = 0x208, 0xe5
)

var (
	errCutShort = errors.New("it is cut short")
	errorNames  = map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
	codePages   = map[int]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 10000: "macintosh"}
)

// xlsBook holds the whole stream, since a sheet of this format has at most 65,536 rows.
type xlsBook struct {
	styles
	stream []byte
	shared []string
	// codePage decodes the text of BIFF5. It is nil for BIFF8, whose text is Unicode.
	codePage encoding.Encoding
}

// record is the unread data of a record and of those that continue it. Reading past its end gives zeros, and sets short.
type record struct {
	id    int
	data  []byte
	more  [][]byte
	short bool
}

func (r *record) take(n int) (taken []byte) {
	for n > len(r.data) && len(r.more) > 0 {
		taken, n, r.data, r.more = append(taken, r.data...), n-len(r.data), r.more[0], r.more[1:]
	}
	if n > len(r.data) {
		r.short, r.data = true, make([]byte, 8)
		return r.data
	}
	taken, r.data = append(taken, r.data[:n]...), r.data[n:]
	return taken
}

func (r *record) u8() int  { return int(r.take(1)[0]) }
func (r *record) u16() int { return int(binary.LittleEndian.Uint16(r.take(2))) }
func (r *record) u32() int { return int(binary.LittleEndian.Uint32(r.take(4))) }

// records visits those of the part that starts at offset, but not of the charts inside it.
func (b *xlsBook) records(offset int, visit func(*record) error) error {
	rest, depth := b.stream[min(offset, len(b.stream)):], 0
	peek := func() (id, end int) {
		if len(rest) < 4 || 4+int(binary.LittleEndian.Uint16(rest[2:])) > len(rest) {
			return -1, 0
		}
		return int(binary.LittleEndian.Uint16(rest)), 4 + int(binary.LittleEndian.Uint16(rest[2:]))
	}
	for id, end := peek(); id >= 0; id, end = peek() {
		r := &record{id: id, data: rest[4:end]}
		rest = rest[end:]
		for id, end = peek(); id == recordContinue; id, end = peek() {
			r.more, rest = append(r.more, rest[4:end]), rest[end:]
		}
		switch r.id {
		case recordBOF:
			depth++
		case recordEOF:
			if depth--; depth <= 0 {
				return nil
			}
		}
		if depth != 1 {
			continue
		}
		if err := visit(r); err != nil || r.short {
			return cmp.Or(err, errCutShort)
		}
	}
	return errCutShort
}

// text reads a string of so many characters.
func (b *xlsBook) text(r *record, length int) string {
	if b.codePage != nil {
		decoded, _ := b.codePage.NewDecoder().Bytes(r.take(length))
		return string(decoded)
	}
	if length == 0 && len(r.data)+len(r.more) == 0 {
		return ""
	}
	flags, extra := r.u8(), 0
	if flags&8 != 0 { // runs of formatting
		extra += 4 * r.u16()
	}
	if flags&4 != 0 { // phonetic guides
		extra += r.u32()
	}
	units := make([]uint16, 0, length)
	for len(units) < length && !r.short {
		if len(r.data) == 0 { // each continuation says anew how wide its characters are
			flags = r.u8()
		}
		if flags&1 != 0 {
			units = append(units, uint16(r.u16()))
		} else {
			units = append(units, uint16(r.u8()))
		}
	}
	r.take(extra)
	return string(utf16.Decode(units))
}

func openXLS(r io.ReaderAt, size int64) (sheets []Sheet, err error) {
	container, err := mscfb.New(r)
	if err != nil {
		return nil, err
	}
	b := &xlsBook{}
	for _, entry := range container.File {
		// Names in a compound file have no case. What lies in its folders is embedded, and may be another workbook.
		switch name := strings.ToLower(entry.Name); {
		case len(entry.Path) > 0:
		case name == "encryptedpackage":
			return nil, ErrPassword
		case name == "workbook", name == "book" && b.stream == nil:
			if b.stream, err = io.ReadAll(io.LimitReader(entry, size)); err != nil {
				return nil, err
			}
		}
	}
	if b.stream == nil {
		return nil, errors.New("it is another kind of Office file")
	}
	err = b.records(0, func(r *record) error {
		if r.id != recordSheet {
			return b.readSetting(r)
		}
		offset, hidden, chart := r.u32(), r.u8()&3 != 0, r.u8() != 0
		read := func(ctx context.Context, out *output) error { return b.readSheet(ctx, offset, out) }
		sheets = append(sheets, Sheet{b.text(r, r.u8()), hidden || chart, read})
		return nil
	})
	return sheets, err
}

func (b *xlsBook) readSetting(r *record) error {
	switch r.id {
	case recordFilePass:
		return ErrPassword
	case recordBOF:
		if r.u16() < 0x600 {
			b.codePage = charmap.Windows1252
		}
	case recordCodePage:
		page := r.u16()
		if named, err := htmlindex.Get(cmp.Or(codePages[page], "windows-"+strconv.Itoa(page))); err == nil && b.codePage != nil {
			b.codePage = named
		}
	case recordDate1904:
		b.date1904 = r.u16() == 1
	case recordFormat:
		if id := r.u16(); b.codePage != nil {
			b.define(id, b.text(r, r.u8()))
		} else {
			b.define(id, b.text(r, r.u16()))
		}
	case recordXF:
		r.take(2)
		b.addStyle(r.u16())
	case recordSST:
		for r.take(8); len(r.data)+len(r.more) > 0 && !r.short; {
			b.shared = append(b.shared, b.text(r, r.u16()))
		}
		// A cell that refers to text which is missing is the error, not padding here.
		if r.short {
			b.shared, r.short = b.shared[:max(0, len(b.shared)-1)], false
		}
	}
	return nil
}

func (b *xlsBook) readSheet(ctx context.Context, offset int, out *output) error {
	var cells []Cell
	err := b.records(offset, func(r *record) error {
		switch r.id {
		case recordNumber, recordRK, recordMulRK, recordBoolErr, recordLabel, recordRString, recordLabelSST, recordFormula:
			c := Cell{Row: r.u16() + 1, Column: r.u16()}
			for more := true; more; more = r.id == recordMulRK && len(r.data) >= 6 {
				c.Kind, c.Text = b.value(r, r.u16())
				cells = append(cells, c)
				c.Column++
			}
		case recordString: // the value of the formula before it
			if len(cells) > 0 {
				cells[len(cells)-1].Text = b.text(r, r.u16())
			}
		case recordRow:
			if row := r.u16() + 1; len(r.data) > 10 && r.data[10]&0x20 != 0 {
				out.Hidden = append(out.Hidden, row)
			}
		case recordMergeCells:
			for range r.u16() {
				top, bottom := r.u16()+1, r.u16()+1
				out.merge(r.u32()&0xffff, top, bottom)
			}
		}
		return ctx.Err()
	})
	slices.SortStableFunc(cells, func(a, b Cell) int { return a.Row - b.Row })
	for _, c := range cells {
		out.add(c)
	}
	return err
}

func (b *xlsBook) value(r *record, style int) (Kind, string) {
	var number float64
	switch r.id {
	case recordLabel, recordRString:
		return Text, b.text(r, r.u16())
	case recordLabelSST:
		if i := r.u32(); i < len(b.shared) {
			return Text, b.shared[i]
		}
		r.short = true
	case recordBoolErr:
		return booleanOrError(r.u8(), r.u8() != 0)
	case recordRK, recordMulRK:
		packed := uint32(r.u32())
		if number = math.Float64frombits(uint64(packed&^3) << 32); packed&2 != 0 {
			number = float64(int32(packed) >> 2)
		}
		if packed&1 != 0 {
			number /= 100
		}
	default:
		data := r.take(8)
		if r.id == recordFormula && data[6] == 0xff && data[7] == 0xff { // not a number
			if data[0] == 1 || data[0] == 2 {
				return booleanOrError(int(data[2]), data[0] == 2)
			}
			return Text, ""
		}
		number = math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	return b.number(strconv.FormatFloat(number, 'E', -1, 64), style)
}

func booleanOrError(value int, isError bool) (Kind, string) {
	if isError {
		return Error, cmp.Or(errorNames[value], "#N/A")
	}
	return Text, strconv.FormatBool(value != 0)
}
