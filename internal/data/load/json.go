package load

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxJSONBytes bounds one value: a record, or an object that wraps all the records.
	maxJSONBytes = 512 << 20
	maxJSONDepth = 10000 // as in encoding/json, which words the error
)

var errNotJSON = errors.New("not JSON")

// jsonReader gives each top-level key a column, in order of first sight.
type jsonReader struct {
	textBuffer
	place
	checkText func(string) *refusal
	// named tells the block of each new key.
	named func(keys []string)
	// mayWrap is set for a .json file, whose one object may be an envelope.
	mayWrap bool
	wanted  string // by --table

	keys, rawKeys []string
	indexes       map[string]int
	cells         []cell
	count         int
	// filled is the text as it was last filled, and lines how many line ends came before it.
	filled string
	lines  int
	// In a top-level list, after is the last of [ , and } that was read. It is 0 outside one.
	after byte
	// wrapper is the key under which the file's one object holds the records, beside the keys in skipped.
	wrapper string
	skipped []string
	// tables are that object's keys which hold lists of objects.
	tables []string

	// What was met, which decides whether DuckDB would read the file in the same way.
	lists, longest            int
	loose, multiline, scalars bool
}

// readJSON surveys a JSON list of records, or a sequence of them as in JSONL.
func readJSON(ctx context.Context, f file, s *settings, within area) (*block, error) {
	b := &block{textFile: &textFile{place: place{f.name, "record"}, source: f, settings: s}, last: within.bottom}
	var j *jsonReader
	b.open = func(ctx context.Context) (recordReader, error) {
		input, err := f.openText(ctx, s.encoding)
		if err != nil {
			return nil, err
		}
		j = &jsonReader{textBuffer: input, place: b.place, checkText: f.textCheck(ctx, s.Encoding), indexes: map[string]int{}, mayWrap: f.extension == ".json", wanted: f.part}
		j.named = func(keys []string) { b.names = append(b.names[:len(keys)-1], strings.TrimSpace(keys[len(keys)-1])) }
		b.direct = j.directQuery
		return j, nil
	}
	if err := b.profileRows(ctx); err != nil {
		return nil, err
	}
	if b.rows == 0 {
		return nil, &refusal{f.name, "it has no records", "Check the export that made it."}
	}
	switch {
	case j.wrapper != "":
		b.note("The rows are the list under %s.", quote(j.wrapper))
	case f.part != "":
		return nil, fmt.Errorf("%s has no list %s for --table to pick. Its lists are: %s", f.name, f.part, cmp.Or(list(j.tables), "none"))
	case len(j.tables) > 1:
		b.warn("The file is one object, and so one row. --table loads one of its lists as rows: %s.", list(j.tables))
	}
	if len(j.skipped) > 0 {
		b.note("Skipped the keys beside it: %s. FROM read_json(...) gives the whole object.", list(j.skipped))
	}
	nameColumns(b.columns, true, &b.remarks)
	return b, nil
}

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' && (text[0] == ' ' || text[0] == '\n' || text[0] == '\r' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// next returns the items of top-level lists, and other top-level values as they are.
func (j *jsonReader) next() (record, error) {
	for {
		var err error
		switch j.text = skipSpace(j.text); {
		case j.text == "" && j.atEOF && j.after == 0:
			return record{}, io.EOF
		case j.text == "":
			err = j.explain()
		case j.after == 0 && j.text[0] == '[':
			j.after, j.text, j.lists = '[', j.text[1:], j.lists+1
		case j.text[0] == ']' && (j.after == '[' || j.after == '}'):
			j.after, j.text = 0, j.text[1:]
		case j.after == '}' && j.text[0] == ',':
			j.after, j.text = ',', j.text[1:]
		case j.after == '}':
			err = j.notJSON(0, "a comma is missing")
		default:
			var done bool
			if done, err = j.readRecord(); done {
				return record{line: j.count, cells: j.cells}, nil
			}
		}
		if err != nil {
			return record{}, err
		}
	}
}

func (j *jsonReader) readRecord() (done bool, err error) {
	clear(j.cells)
	rest, err := j.split(j.text)
	// Only what follows the first value tells whether it is the whole file.
	if errors.Is(err, errNotJSON) || err == nil && !j.atEOF && (rest == "" || j.count == 0 && skipSpace(rest) == "") {
		return false, j.explain()
	}
	if err != nil {
		return false, err
	}
	raw := j.text[:len(j.text)-len(rest)]
	if bad := j.checkText(raw); bad != nil {
		return false, j.refuse(j.count+1, bad.cause, bad.fix)
	}
	if j.count == 0 && j.after == 0 && j.mayWrap && skipSpace(rest) == "" && j.unwrap() {
		return false, nil
	}
	if j.after != 0 {
		j.after = '}'
	} else {
		j.loose, j.multiline = true, j.multiline || strings.IndexByte(raw, '\n') >= 0
	}
	j.text, j.count, j.longest = rest, j.count+1, max(j.longest, len(raw))
	return true, nil
}

// unwrap steps into an object that is only an envelope: it holds the wanted list of objects, or only one.
func (j *jsonReader) unwrap() bool {
	for i, c := range j.cells {
		if c.typ == nestedCell && c.text[0] == '[' && skipSpace(c.text[1:])[0] == '{' && j.keys[i] != "" {
			j.tables = append(j.tables, j.keys[i])
		}
	}
	i := find(j.tables, cmp.Or(j.wanted, "1"))
	if i < 0 || j.wanted == "" && len(j.tables) > 1 {
		return false
	}
	i = j.indexes[j.tables[i]]
	j.text, j.wrapper = j.cells[i].text, j.keys[i]
	j.skipped, j.keys, j.rawKeys, j.cells, j.indexes = slices.Delete(j.keys, i, i+1), nil, nil, nil, map[string]int{}
	return true
}

// split puts the members of the value that starts text into their cells, and returns what follows it.
func (j *jsonReader) split(text string) (rest string, err error) {
	if text[0] != '{' {
		j.scalars = true
		return j.readMember(j.index("value", `"value"`), text)
	}
	if rest = skipSpace(text[1:]); strings.HasPrefix(rest, "}") {
		return rest[1:], nil
	}
	// Keys mostly come in the same order in every record.
	for i := 0; ; i++ {
		if i < len(j.rawKeys) && strings.HasPrefix(rest, j.rawKeys[i]) {
			rest = rest[len(j.rawKeys[i]):]
		} else if key, after := cutValue(rest); key.typ == stringCell {
			i, rest = j.index(key.text, rest[:len(rest)-len(after)]), after
		} else {
			return "", errNotJSON
		}
		if rest = skipSpace(rest); rest == "" || rest[0] != ':' {
			return "", errNotJSON
		}
		if rest, err = j.readMember(i, skipSpace(rest[1:])); err != nil {
			return "", err
		}
		switch rest = skipSpace(rest); {
		case rest != "" && rest[0] == ',':
			rest = skipSpace(rest[1:])
		case rest != "" && rest[0] == '}':
			return rest[1:], nil
		default:
			return "", errNotJSON
		}
	}
}

func (j *jsonReader) index(key, raw string) int {
	i, known := j.indexes[key]
	if !known {
		i, key = len(j.keys), strings.Clone(key)
		j.indexes[key], j.keys, j.rawKeys, j.cells = i, append(j.keys, key), append(j.rawKeys, strings.Clone(raw)), append(j.cells, cell{})
		j.named(j.keys)
	}
	return i
}

func (j *jsonReader) readMember(i int, text string) (rest string, err error) {
	switch {
	case i == maxColumns:
		return "", j.refuse(j.count+1, fmt.Sprintf("more than %d different keys", maxColumns), "If the keys are data, use FROM read_json(...), which makes a MAP.")
	case j.cells[i].text != "" || j.cells[i].typ != bareCell:
		return "", j.refuse(j.count+1, "the key "+quote(j.keys[i])+" appears twice", "Remove or rename one of them.")
	}
	if j.cells[i], rest = cutValue(text); j.cells[i].typ == errorCell {
		return "", errNotJSON
	}
	return rest, nil
}

// cutValue reads the value that starts text. One that is broken or not whole is an errorCell.
func cutValue(text string) (value cell, rest string) {
	end, escaped := 0, false
	switch {
	case text == "":
	case text[0] == '"':
		if end, escaped = stringEnd(text); !escaped && end > 0 {
			return cell{text[1 : end-1], stringCell}, text[end:]
		}
	case text[0] == '{' || text[0] == '[':
		end, value.typ = nestedEnd(text), nestedCell
	default:
		for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end]|0x20 != '}' {
			end++
		}
		if text[0] <= '9' {
			value.typ = numberCell
		}
	}
	switch value.text = text[:end]; {
	case value.text == "true", value.text == "false":
	case !gjson.Valid(value.text):
		value.typ = errorCell
	case escaped:
		value = cell{gjson.Parse(value.text).Str, stringCell}
	case value.text == "null":
		value.text = ""
	}
	return value, text[end:]
}

// stringEnd returns the length of the string that starts text, or 0.
func stringEnd(text string) (end int, escaped bool) {
	for i := 1 + plainText(text[1:], '"', '\\'); i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return i + 1, escaped
		case c == '\\':
			escaped, i = true, i+1
		case c < ' ':
			return 0, false
		}
	}
	return 0, false
}

// nestedEnd returns the length of the object or list that starts text, or 0.
func nestedEnd(text string) int {
	for i, depth := 0, 0; i < len(text) && depth < maxJSONDepth; i++ {
		switch text[i] {
		case '"':
			end, _ := stringEnd(text[i:])
			if i += end - 1; end == 0 {
				return 0
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// explain says what is wrong with the value that starts the text, or reads on if it is only not whole.
func (j *jsonReader) explain() error {
	var syntax *json.SyntaxError
	switch err := json.NewDecoder(strings.NewReader(j.text)).Decode(new(json.RawMessage)); {
	case errors.As(err, &syntax):
		return j.notJSON(int(syntax.Offset)-1, syntax.Error())
	case j.atEOF && err == nil: // 1x, which a decoder takes for two values
		return j.notJSON(0, "a value runs into other text")
	case j.atEOF:
		return j.refuseAt(0, "the file ends in the middle of the JSON", "Check that it was written to its end.")
	case len(j.text) > maxJSONBytes:
		return j.refuseAt(0, "one value is longer than 512 MB", "Save the records as a top-level list, or as JSONL.")
	}
	j.lines += strings.Count(j.filled[:len(j.filled)-len(j.text)], "\n")
	err := j.fill(j.file)
	j.filled = j.text
	return err
}

func (j *jsonReader) notJSON(offset int, cause string) error {
	return j.refuseAt(offset, "this is not JSON ("+cause+")", "Fix the line. JSON has no comments, single quotes, NaN or comma after the last item.")
}

func (j *jsonReader) refuseAt(offset int, cause, fix string) error {
	return place{j.file, "line"}.refuse(1+j.lines+strings.Count(j.filled[:len(j.filled)-len(j.text)+offset], "\n"), cause, fix)
}
