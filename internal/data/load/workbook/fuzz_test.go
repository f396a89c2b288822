package workbook

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"testing"
)

// A few bytes may stand for millions of cells, which are not worth the fuzzer's time.
const fuzzedCells = 10_000

// readAll holds every reader to its promise: filled cells only, inside the sheet, row by row.
func readAll(t *testing.T, sheets []Sheet) {
	for _, sheet := range sheets[:min(len(sheets), 3)] {
		row, cells := 1, 0
		_, _ = sheet.Read(t.Context(), func(c Cell) error {
			if c.Row < row || c.Row > MaxRows || c.Column < 0 || c.Column >= MaxColumns || c.Text == "" {
				t.Fatalf("%+v follows row %d", c, row)
			}
			if row, cells = c.Row, cells+1; cells > fuzzedCells {
				return errors.New("enough")
			}
			return nil
		})
	}
}

func readFile(t *testing.T, file []byte) {
	if sheets, err := Open(t.Context(), bytes.NewReader(file), int64(len(file)), func([]*zip.File) error { return nil }); err == nil {
		readAll(t, sheets)
	}
}

func zipped(t *testing.T, parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = part.Write([]byte(content))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func FuzzXLSX(f *testing.F) {
	f.Add(`<sheetData><row r="1" hidden="1"><c r="A1" t="s"><v>0</v></c><c s="1"><v>45000.5</v></c><c t="b"><v>1</v></c></row>
		<row><c t="inlineStr"><is><t><![CDATA[a<b]]>&amp;_x000A_</t></is></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c s="2"><v>7E2</v></c></row>
		</sheetData><!-- x --><mergeCells><mergeCell ref="A1:A2"/></mergeCells>`,
		`<numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs>`,
		`<sst><si><r><t>a</t></r><rPh><t>b</t></rPh></si></sst>`)
	f.Fuzz(func(t *testing.T, sheet, styles, texts string) {
		readFile(t, zipped(t, map[string]string{
			"xl/workbook.xml": `<sheet name="a" r:id="1"/>`,
			"xl/_rels/workbook.xml.rels": `<Relationship Id="1" Type="a/worksheet" Target="sheet.xml"/>` +
				`<Relationship Id="2" Type="a/styles" Target="styles.xml"/>`,
			"xl/sheet.xml": sheet, "xl/styles.xml": styles, "xl/sharedStrings.xml": texts,
		}))
	})
}

func FuzzODS(f *testing.F) {
	f.Add(`<table:table table:name="a"><table:table-row table:number-rows-repeated="2">
		<table:table-cell office:value-type="float" office:value="7" table:number-columns-repeated="3"><text:p>007</text:p></table:table-cell>
		<table:table-cell office:value-type="time" office:time-value="PT25H05M00S" table:number-rows-spanned="2"/>
		<table:table-cell><text:p>a<text:s text:c="2"/>b</text:p></table:table-cell></table:table-row></table:table>`)
	f.Fuzz(func(t *testing.T, content string) { readFile(t, zipped(t, map[string]string{odsContent: content})) })
}

func FuzzXLSRecords(f *testing.F) {
	var stream []byte
	for _, r := range []struct {
		id   uint16
		data string
	}{
		{recordBOF, "\x00\x06"}, {recordFormat, "\xa4\x00\x01\x00\x00d"}, {recordXF, "\x00\x00\xa4\x00"},
		{recordSST, "\x01\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00a"}, {recordContinue, "\x01b\x00"},
		{recordLabelSST, "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"}, {recordRK, "\x01\x00\x00\x00\x00\x00\x1e\x00\x00\x00"},
		{recordMergeCells, "\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00"}, {recordEOF, ""},
	} {
		stream = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(stream, r.id), uint16(len(r.data)))
		stream = append(stream, r.data...)
	}
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		book := &xlsBook{stream: stream}
		if book.records(0, book.readSetting) == nil {
			readAll(t, []Sheet{{read: func(ctx context.Context, out *output) error { return book.readSheet(ctx, 0, out) }}})
		}
	})
}

func FuzzXLSContainer(f *testing.F) {
	const sector = 512
	file := make([]byte, 3*sector)
	copy(file, OLEMagic+"\xa1\xb1\x1a\xe1")
	copy(file[24:], "\x3e\x00\x03\x00\xfe\xff\x09\x00\x06\x00")
	// One sector of the allocation table, then one of the directory, which holds only its root.
	copy(file[44:], "\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\xfe\xff\xff\xff\x00\x00\x00\x00\xfe\xff\xff\xff")
	copy(file[sector:], "\xfd\xff\xff\xff\xfe\xff\xff\xff")
	copy(file[2*sector+66:], "\x05\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff")
	f.Add(file)
	f.Fuzz(readFile)
}
