package load

import (
	"fmt"
	"slices"
	"strings"

	"scaup/internal/text/suggest"
)

// field is a column of the table to be: the columns of that name in each file, and one type for them all.
type field struct {
	name    string
	columns []*column // by file; nil where a file lacks it
	sqlType string
	shape   *shape // set if it holds JSON objects or lists
}

// plan matches the files' columns by name and decides how each is read.
func plan(blocks []*block, notes *remarks) ([]*field, error) {
	fields := matchColumns(blocks)
	if len(fields) == 0 {
		return nil, &refusal{blocks[0].file, "it has no columns", "Check the export that made it."}
	}
	if err := checkTextColumns(blocks[0].settings.textColumns, fields); err != nil {
		return nil, err
	}
	formatUsed := blocks[0].settings.dateLayout == ""
	for _, f := range fields {
		present := slices.DeleteFunc(slices.Clone(f.columns), func(c *column) bool { return c == nil })
		f.eachColumn(blocks, func(b *block, c *column) { c.decision = b.decide(c, present) })
		f.settleType(blocks, present, notes)
		f.eachColumn(blocks, (*block).explain)
		if i := slices.Index(f.columns, nil); i >= 0 {
			notes.warn("%s is missing from %s%s, and is NULL there.", f.name, blocks[i].file, andMore(int64(len(blocks)-len(present)-1)))
		}
		formatUsed = formatUsed || slices.ContainsFunc(present, func(c *column) bool {
			return c.dates.shapes[formattedDate].seen() || c.kind == kindDate && c.dates.either.seen()
		})
	}
	if !formatUsed {
		notes.warn("No value is written as --date-format %s says.", blocks[0].settings.DateFormat)
	}
	return fields, nil
}

func matchColumns(blocks []*block) []*field {
	var fields []*field
	byName := map[string]*field{}
	for i, b := range blocks {
		for _, c := range b.columns {
			key := strings.ToLower(c.name)
			if byName[key] == nil {
				byName[key] = &field{name: c.name, columns: make([]*column, len(blocks))}
				fields = append(fields, byName[key])
			}
			byName[key].columns[i] = c
		}
	}
	return fields
}

func checkTextColumns(wanted []string, fields []*field) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(fields, func(f *field) bool {
			return strings.EqualFold(f.name, name) && slices.ContainsFunc(f.columns, func(c *column) bool { return c != nil && c.verbatim })
		}) {
			return fmt.Errorf("--text names %s, which is not a header of the file.%s", name, suggest.Hint(name, names))
		}
	}
	return nil
}

func (f *field) eachColumn(blocks []*block, fn func(*block, *column)) {
	for i, c := range f.columns {
		if c != nil {
			fn(blocks[i], c)
		}
	}
}

// settleType finds the type that holds the field's values in every file. Failing that, all are read as text.
func (f *field) settleType(blocks []*block, present []*column, notes *remarks) {
	common, from := kindMissing, ""
	for i, c := range f.columns {
		switch {
		case c == nil || c.kind == kindMissing || c.kind == common:
		case common == kindMissing:
			common, from = c.kind, blocks[i].file
		default:
			notes.warn("%s stays text: it holds %s in %s and %s in %s.", f.name, kindNames[common], from, kindNames[c.kind], blocks[i].file)
			f.readAs(kindText, "VARCHAR", present)
			return
		}
	}
	sqlType, obstacle := f.typeOf(common, present)
	if obstacle != "" {
		notes.warn("%s stays text: %s.", f.name, obstacle)
	}
	if sqlType == "" {
		common, sqlType = kindText, "VARCHAR"
	}
	f.readAs(common, sqlType, present)
}

func (f *field) readAs(k kind, sqlType string, present []*column) {
	f.sqlType = sqlType
	for _, c := range present {
		c.kind = k
	}
}

func (f *field) typeOf(k kind, columns []*column) (sqlType, obstacle string) {
	switch k {
	case kindNumber:
		return numberType(columns)
	case kindDate:
		return dateType(columns)
	case kindNested:
		for _, c := range columns {
			f.shape = f.shape.merge(c.shape)
		}
		return "VARCHAR", ""
	default:
		return map[kind]string{kindTime: "TIME", kindDuration: "INTERVAL", kindBoolean: "BOOLEAN"}[k], ""
	}
}

func numberType(columns []*column) (sqlType, obstacle string) {
	var all extent
	unit := ""
	for _, c := range columns {
		all.merge(*c.numbers.extent(c.convention))
		for _, u := range c.numbers.units {
			if unit != "" && unit != u.text {
				return "", fmt.Sprintf("it is in %s in one file and %s in another", unit, u.text)
			}
			unit = u.text
		}
	}
	if all.sqlType() == "" {
		return "", "its numbers are too long for BIGINT or DOUBLE, and text keeps every digit"
	}
	return all.sqlType(), ""
}

func dateType(columns []*column) (sqlType, obstacle string) {
	const micro, nano = 6, 9
	var zoned, local, timed bool
	width := 0
	for _, c := range columns {
		zoned, local, timed = zoned || c.dates.zoned.seen(), local || c.dates.local.seen(), timed || c.dates.timed
		width = max(width, c.dates.fractionWidth)
	}
	switch {
	case zoned && local:
		return "", "its times have a zone in one file and none in another"
	case width > nano || zoned && width > micro:
		return "", "its seconds have more digits than a timestamp holds. Cast it to round them"
	case zoned:
		return "TIMESTAMPTZ", ""
	case width > micro:
		return "TIMESTAMP_NS", ""
	case timed:
		return "TIMESTAMP", ""
	}
	return "DATE", ""
}
