package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
)

// expect compares the cells of a file's first sheet, joined by |.
func expect(t *testing.T, file []byte, want string) {
	t.Helper()
	sheets, err := Open(t.Context(), bytes.NewReader(file), int64(len(file)), func([]*zip.File) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	_, err = sheets[0].Read(t.Context(), func(c Cell) error {
		texts = append(texts, c.Text)
		return nil
	})
	if got := strings.Join(texts, "|"); got != want || err != nil {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}

func TestODSValues(t *testing.T) {
	for cell, want := range map[string]string{
		`value-type="time" time-value="PT13H05M00.5S">`:                          "13:05:00.5",
		`value-type="time" time-value="P0Y0M1DT2H">`:                             "26:00:00",
		`value-type="time" time-value="-PT1H30M">`:                               "-1:30:00",
		`value-type="time" time-value="P1M"><p>a month</p>`:                      "a month",
		`value-type="float" value="1"><p>TRUE</p>`:                               "true",
		`value-type="float" value="0"><p>FALSE</p>`:                              "false",
		`value-type="float" value="2"><p>TRUE</p>`:                               "2",
		`value-type="string" string-value="a">`:                                  "a",
		`><draw:line><p/></draw:line><p>a<span>b</span></p>`:                     "ab",
		`><draw:g><frame><p>x</p></frame><rect><p>y</p></rect></draw:g><p>a</p>`: "a",
		`><annotation><p>x</p></annotation><p>a</p><p>b</p>`:                     "a\nb",
	} {
		content := `<table><table-row-group><table-row><table-cell ` + cell + `</table-cell><table-cell><p>next</p></table-cell></table-row></table-row-group></table>`
		expect(t, zipped(t, map[string]string{odsContent: content}), want+"|next")
	}
}

func TestXLSXEscapes(t *testing.T) {
	expect(t, zipped(t, map[string]string{
		"xl/workbook.xml":            `<sheet name="a" r:id="1"/>`,
		"xl/_rels/workbook.xml.rels": `<Relationship Id="1" Type="a/worksheet" Target="sheet.xml"/>`,
		"xl/sheet.xml":               `<row><c t="str"><v>_xD83D__xDE00__x000A_ _x005F_x0041_</v></c></row>`,
	}), "😀\n _x0041_")
}

// biff is a workbook whose only cell holds one letter.
func biff(letter string) string {
	const start, end = "\x09\x08\x02\x00\x00\x06", "\x0a\x00\x00\x00"
	return start + "\x85\x00\x09\x00\x17\x00\x00\x00\x00\x00\x01\x00s" + end +
		start + "\x04\x02\x0a\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00" + letter + end
}

func TestAnXLSIsItsOwnWorkbookAndNotAnEmbeddedOne(t *testing.T) {
	const sector, streamSectors, none, last = 512, 8, 0xffffffff, 0xfffffffe
	const folder, stream, root = 1, 2, 5
	for _, name := range []string{"Workbook", "WORKBOOK"} {
		// After the header come the allocation table, the directory and two streams.
		file := make([]byte, (3+2*streamSectors)*sector)
		put := func(at int, values ...uint32) { _, _ = binary.Encode(file[at:], binary.LittleEndian, values) }
		copy(file, OLEMagic+"\xa1\xb1\x1a\xe1")
		copy(file[24:], "\x3e\x00\x03\x00\xfe\xff\x09\x00\x06\x00")
		put(44, 1, 1, 0, streamSectors*sector, last, 0, last)
		put(sector, last-1, last, 3, 4, 5, 6, 7, 8, 9, last, 11, 12, 13, 14, 15, 16, 17, last)
		for i, entry := range []struct {
			name                      string
			kind                      byte
			next, child, sector, size uint32
		}{
			{"Root Entry", root, none, 1, last, 0},
			{name, stream, 2, none, 2, streamSectors * sector},
			{"MBD00000001", folder, none, 3, 0, 0},
			{"Workbook", stream, none, none, 2 + streamSectors, streamSectors * sector},
		} {
			at := 2*sector + 128*i
			for j := range len(entry.name) {
				file[at+2*j] = entry.name[j]
			}
			file[at+64], file[at+66] = byte(2*len(entry.name)+2), entry.kind
			put(at+68, none, entry.next, entry.child)
			put(at+116, entry.sector, entry.size)
		}
		copy(file[3*sector:], biff("a"))
		copy(file[(3+streamSectors)*sector:], biff("b"))
		expect(t, file, "a")
	}
}
