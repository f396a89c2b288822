package workbook

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"

	"scaup/internal/text/lazy"
)

type xlsxBook struct {
	styles
	archive *zip.Reader
	shared  []string
}

// relation is a part of the archive that another refers to.
type relation struct{ kind, target string }

func relations(ctx context.Context, archive *zip.Reader, of string) (map[string]relation, error) {
	dir, base := path.Split(of)
	found := map[string]relation{}
	return found, scan(ctx, archive, dir+"_rels/"+base+".rels", func(t *tag) bool {
		if t.starts("Relationship") {
			target, absolute := strings.CutPrefix(t.attribute("Target"), "/")
			if !absolute {
				target = path.Join(dir, target)
			}
			// A part of which there is only one is found by its kind.
			r := relation{path.Base(t.attribute("Type")), target}
			found[t.attribute("Id")], found[r.kind] = r, r
		}
		return true
	})
}

func openXLSX(ctx context.Context, archive *zip.Reader) (sheets []Sheet, err error) {
	root, _ := relations(ctx, archive, "")
	main := cmp.Or(root["officeDocument"].target, "xl/workbook.xml")
	parts, err := relations(ctx, archive, main)
	if err != nil {
		return nil, err
	}
	b := &xlsxBook{archive: archive}
	err = scan(ctx, archive, main, func(t *tag) bool {
		if t.starts("workbookPr") {
			b.date1904 = b.date1904 || isTrue(t.attribute("date1904"))
		} else if t.starts("sheet") {
			r, state := parts[t.attribute("id")], t.attribute("state")
			read := func(ctx context.Context, out *output) error { return b.readSheet(ctx, r.target, out) }
			sheets = append(sheets, Sheet{t.attribute("name"), state != "" && state != "visible" || r.kind != "worksheet", read})
		}
		return true
	})
	return sheets, errors.Join(err, b.readStyles(ctx, parts["styles"].target), b.readStrings(ctx, cmp.Or(parts["sharedStrings"].target, "xl/sharedStrings.xml")))
}

func (b *xlsxBook) readStyles(ctx context.Context, name string) error {
	if part(b.archive, name) == nil {
		return nil
	}
	inCells := false
	return scan(ctx, b.archive, name, func(t *tag) bool {
		id, _ := strconv.Atoi(t.attribute("numFmtId"))
		switch {
		case string(t.name) == "cellXfs":
			inCells = !t.closes
			return inCells
		case t.starts("numFmt"):
			b.define(id, t.attribute("formatCode"))
		case inCells && t.starts("xf"):
			b.addStyle(id)
		}
		return true
	})
}

func (b *xlsxBook) readStrings(ctx context.Context, name string) error {
	if part(b.archive, name) == nil {
		return nil
	}
	var text richText
	return scan(ctx, b.archive, name, func(t *tag) bool {
		if text.visit(t); t.closes && string(t.name) == "si" {
			b.shared, text.raw = append(b.shared, text.String()), text.raw[:0]
		}
		return true
	})
}

// richText gathers a value from its runs, without their phonetic guides.
type richText struct {
	raw              []byte
	inside, phonetic bool
}

func (r *richText) visit(t *tag) {
	if r.inside && !r.phonetic {
		r.raw = append(r.raw, t.before...)
	}
	switch string(t.name) {
	case "t", "v":
		r.inside = !t.closes
	case "rPh":
		r.phonetic = !t.closes
	}
}

// escapedUnits matches a whole run, since a character such as an emoji takes two units of UTF-16.
var escapedUnits = lazy.Regexp(`(?:_x[0-9A-Fa-f]{4}_)+`)

func (r *richText) String() string {
	text := unescape(r.raw)
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedUnits().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// xlsxCell is the cell that is being read.
type xlsxCell struct {
	Cell
	value    richText
	style    int
	typeName []byte
	formula  bool
}

func (b *xlsxBook) readSheet(ctx context.Context, name string, out *output) error {
	var c xlsxCell
	return scan(ctx, b.archive, name, func(t *tag) bool {
		c.value.visit(t)
		switch string(t.name) {
		case "c":
			if t.opens {
				c.start(t)
			}
			if t.closes {
				b.finish(&c, out)
			}
		case "f":
			c.formula = true
		case "row":
			if t.opens {
				c.startRow(t, out)
			}
		case "mergeCell":
			from, to, _ := strings.Cut(t.attribute("ref"), ":")
			column, top := ParseAddress(from)
			_, bottom := ParseAddress(to)
			out.merge(column, top, bottom)
		}
		return out.err == nil
	})
}

func (c *xlsxCell) startRow(t *tag, out *output) {
	row, _ := strconv.Atoi(t.attribute("r"))
	if c.Row, c.Column = cmp.Or(row, c.Row+1), -1; isTrue(t.attribute("hidden")) {
		out.Hidden = append(out.Hidden, c.Row)
	}
}

func (c *xlsxCell) start(t *tag) {
	c.Column, c.style, c.typeName, c.formula, c.value.raw = c.Column+1, 0, c.typeName[:0], false, c.value.raw[:0]
	t.each(func(name, value []byte) {
		switch string(name) {
		case "r":
			c.Column, _ = ParseAddress(string(value))
		case "s":
			c.style, _ = strconv.Atoi(string(value))
		case "t":
			c.typeName = append(c.typeName, value...)
		}
	})
}

func (b *xlsxBook) finish(c *xlsxCell, out *output) {
	if len(c.value.raw) == 0 {
		// A formula that gives "" is stored as a string.
		if c.formula && string(c.typeName) != "str" {
			out.Unsaved = append(out.Unsaved, c.Row)
		}
		return
	}
	switch c.Kind = Text; string(c.typeName) {
	case "", "n":
		c.Kind, c.Text = b.number(string(c.value.raw), c.style)
	case "s":
		i, err := strconv.Atoi(string(c.value.raw))
		if err != nil || i < 0 || i >= len(b.shared) {
			out.err = errors.New("a cell refers to text that is not there")
			return
		}
		c.Text = b.shared[i]
	case "b":
		c.Text = strconv.FormatBool(isTrue(string(c.value.raw)))
	case "e":
		c.Kind, c.Text = Error, c.value.String()
	default:
		c.Text = c.value.String()
	}
	out.add(c.Cell)
}

// ParseAddress reads a cell's address, such as B7. The column is -1 if it is not one, and the row 0 if there is none.
func ParseAddress(text string) (column, row int) {
	i := 0
	for ; i < min(len(text), 3) && text[i]|0x20-'a' < 26; i++ {
		column = column*26 + int(text[i]|0x20-'a') + 1
	}
	if i < len(text) {
		if row, _ = strconv.Atoi(text[i:]); row < 1 {
			return -1, 0
		}
	}
	return column - 1, row
}
