package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"scaup/display"
	"scaup/internal/data/load/workbook"
)

// Options settle what a file leaves open. Each is written as the %load flag of the same name takes it,
// and the zero value leaves everything to the file.
type Options struct {
	// Table defaults to a name made from the file's.
	Table string
	// Replace lets the load replace a table that no load made.
	Replace bool
	// Careful, for a model's load, replaces a table only if the very same load made it.
	Careful bool
	// KeepEdits, for a report's load, leaves a table as it is unless it is proved unchanged since it was loaded.
	KeepEdits bool
	// Origin is the path by which the table knows its file, where what is read is only a copy.
	Origin string
	// Progress, if set, is shown how far a download has come.
	Progress display.Sink

	Encoding   string // such as windows-1252
	Delimiter  string // any text, or tab
	Quote      string // one character, or none
	Decimal    string // . or ,
	DateFormat string // such as %d/%m/%Y
	Sheet      string // a name, or a position from 1
	Part       string // --table: the name or position of a table in a database, sheet, CSV or JSON file, or of a file in a zip
	Null       string // further marks for a missing value, with commas between
	Range      string // such as A5:F15 or A5:F
	Skip       string // the number of lines above the header
	Header     string // the number of header rows
	Text       string // the columns to keep exactly as written, with commas between
	Ragged     bool   // rows may differ in length
}

// settings are Options, checked.
type settings struct {
	Options
	encoding    encoding.Encoding
	delimiter   string
	quote       byte
	decimal     choice
	dateOrder   choice
	dateLayout  string
	area        area
	headerRows  int
	textColumns []string
	nulls       []string
	// shortYears is set if --date-format says that years have two digits and come last.
	shortYears bool
}

// choice is a convention, if one has been chosen.
type choice struct {
	convention convention
	made       bool
}

func (o Options) parse() (*settings, error) {
	s := &settings{Options: o, headerRows: 1, area: area{right: maxColumns, bottom: math.MaxInt}}
	for _, parse := range []func() error{s.parseEncoding, s.parseDialect, s.parseDecimal, s.parseDateFormat, s.parseRange, s.parseRows} {
		if err := parse(); err != nil {
			return nil, err
		}
	}
	s.textColumns, s.nulls = splitList(o.Text), splitList(o.Null)
	return s, nil
}

func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// CheckEncoding returns an error unless Options.Encoding can take the name.
func CheckEncoding(name string) error {
	return (&settings{Options: Options{Encoding: name}}).parseEncoding()
}

func (s *settings) parseEncoding() (err error) {
	if s.Encoding == "" {
		return nil
	}
	// Python spells latin1 as latin-1.
	name := strings.Replace(strings.ToLower(s.Encoding), "latin-", "latin", 1)
	if s.encoding, err = htmlindex.Get(name); err != nil {
		return fmt.Errorf("unknown encoding %q. Use a name such as utf-8, windows-1252, iso-8859-2, shift_jis, gb18030 or utf-16le", s.Encoding)
	}
	if canonical, _ := htmlindex.Name(s.encoding); canonical == "utf-8" {
		s.Encoding, s.encoding = "", nil
	}
	return nil
}

func (s *settings) parseDialect() error {
	switch {
	case s.Quote == "":
		s.quote = '"'
	case len(s.Quote) == 1:
		s.quote = s.Quote[0]
	case s.Quote != "none":
		return fmt.Errorf("--quote takes one character or none, not %q", s.Quote)
	}
	s.delimiter = s.Delimiter
	if named, ok := map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "none": noDelimiter}[s.Delimiter]; ok {
		s.delimiter = named
	}
	if strings.ContainsAny(s.delimiter, "\r\n"+string(s.quote)) {
		return fmt.Errorf("--delimiter cannot hold the quote or a line end, as %q does", s.Delimiter)
	}
	return nil
}

func (s *settings) parseDecimal() error {
	switch s.Decimal {
	case "":
	case ".", "point":
		s.decimal = choice{decimalPoint, true}
	case ",", "comma":
		s.decimal = choice{decimalComma, true}
	default:
		return fmt.Errorf("--decimal takes . or , and not %q", s.Decimal)
	}
	return nil
}

func (s *settings) parseDateFormat() error {
	if s.DateFormat == "" {
		return nil
	}
	s.dateLayout = strings.NewReplacer(
		// With no separator each part has two digits, or the amount 2024111 would be a date.
		"%Y%m%d", "20060102", "%Y%m", "200601", "%m%d", "0102", "%d%m", "0201",
		"%Y", "2006", "%y", "06", "%m", "1", "%d", "2", "%b", "Jan", "%B", "January", "%a", "Mon", "%A", "Monday",
		"%H", "15", "%I", "3", "%M", "04", "%S", "05", ".%f", "", "%p", "PM", "%z", "Z0700",
	).Replace(s.DateFormat)
	day, month := strings.Index(s.DateFormat, "%d"), strings.Index(s.DateFormat, "%m")
	// Digits in the format would be taken for parts of Go's layout.
	if strings.Contains(s.dateLayout, "%") || !strings.Contains(s.dateLayout, "06") || strings.ContainsAny(s.DateFormat, "0123456789") {
		return fmt.Errorf("--date-format takes a format with a year, such as %%d/%%m/%%Y, not %q. It knows %%Y %%y %%m %%d %%b %%B %%a %%A %%H %%I %%M %%S %%f %%p %%z", s.DateFormat)
	}
	s.shortYears = strings.Index(s.DateFormat, "%y") > max(day, month, 0)
	switch {
	case day == 0 && month > 0:
		s.dateOrder = choice{dayFirst, true}
	case month == 0 && day > 0:
		s.dateOrder = choice{monthFirst, true}
	}
	return nil
}

func (s *settings) parseRows() (err error) {
	if s.Header != "" {
		if s.headerRows, err = strconv.Atoi(s.Header); err != nil || s.headerRows < 0 || s.headerRows > 10 {
			return fmt.Errorf("--header takes the number of header rows, from 0 to 10, not %q", s.Header)
		}
	}
	if s.Skip == "" {
		return nil
	}
	if s.area.given {
		return fmt.Errorf("--range %s already says where the table starts. Leave out --skip", s.Range)
	}
	skip, err := strconv.ParseUint(s.Skip, 10, 31)
	if err != nil {
		return fmt.Errorf("--skip takes the number of lines above the header, not %q", s.Skip)
	}
	s.area.top = int(skip) + 1
	return nil
}

// area is the part of a file that holds the table: lines top to bottom, and the cells from left up to right.
type area struct {
	top, bottom, left, right int
	given                    bool // by --range, so that nothing is left to find
}

func (s *settings) parseRange() error {
	if s.Range == "" {
		return nil
	}
	from, to, hasEnd := strings.Cut(strings.ReplaceAll(s.Range, "$", ""), ":")
	a := &s.area
	a.given = true
	if a.left, a.top = workbook.ParseAddress(from); hasEnd {
		right, bottom := workbook.ParseAddress(to)
		a.right, a.bottom = right+1, cmp.Or(bottom, math.MaxInt)
	}
	if a.left < 0 || a.left >= a.right || a.top > a.bottom {
		return fmt.Errorf("--range takes cells such as A5:F15, or A5:F to read to the end, not %q", s.Range)
	}
	return nil
}

// flag is an option as it is typed, and the formats that it applies to.
type flag struct {
	name, value string
	formats     []format
}

// flags lists the options given that change what is read.
func (s *settings) flags() []flag {
	text, rows, values := []format{delimitedFormat}, []format{delimitedFormat, workbookFormat}, []format{delimitedFormat, workbookFormat, jsonFormat}
	return slices.DeleteFunc([]flag{
		{"sheet", s.Sheet, []format{workbookFormat, sqliteFormat}}, {"delimiter", s.Delimiter, text}, {"quote", s.Quote, text},
		{"range", s.Range, rows}, {"skip", s.Skip, rows}, {"header", s.Header, rows},
		{"decimal", s.Decimal, values}, {"date-format", s.DateFormat, values}, {"text", s.Text, values},
		{"table", s.Part, append(values, sqliteFormat)}, {"null", s.Null, values},
	}, func(f flag) bool { return f.value == "" })
}

// checkUse refuses a flag that would do nothing to any of the files.
func (s *settings) checkUse(files []file) error {
	for _, flag := range s.flags() {
		used := flag.name == "table" && files[0].part == "" || flag.name == "sheet" && files[0].sheet == ""
		if !used && !slices.ContainsFunc(files, func(f file) bool { return slices.Contains(flag.formats, f.format) }) {
			return fmt.Errorf("--%s does not apply to %s, which is %s", flag.name, files[0].name, files[0].format)
		}
	}
	return nil
}
