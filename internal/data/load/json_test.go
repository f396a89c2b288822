package load

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestJSON(t *testing.T) {
	const lines, table = "{\"a\": 1, \"b\": \"é\"}\n{\"b\": \"\", \"a\": null}\n", "a BIGINT, b VARCHAR / 1|é / ∅|"
	list := "[" + strings.Replace(lines, "\n", ",\n", 1) + "]"
	runCases(t, "a.json", []loadCase{
		{name: "lines", text: lines, table: table},
		{name: "list", text: "\ufeff \r\n" + list, table: table},
		{name: "UTF-16", text: utf16Text(unicode.LittleEndian, unicode.UseBOM, list), table: table},
		{name: "gzip", text: gzipped(lines), table: table},
		{name: "envelope", text: `{"page": 1, "data": ` + list + "}", table: table, says: `under "data"...beside it: page`},
		{name: "several lists", text: `{"a": [{"n": 1}], "b": [{"n": 2}]}`, table: "a STRUCT(n BIGINT)[], b STRUCT(n BIGINT)[] / [{'n': 1}]|[{'n': 2}]", warns: "--table...a, b"},
		{name: "one of them", text: `{"a": [{"n": 1}], "b": ` + list + "}", options: Options{Part: "b"}, table: table, says: `under "b"`},
		{name: "none of them", text: `{"a": [{"n": 1}]}`, options: Options{Part: "c"}, refuses: "no list c...are: a"},
		{name: "numbers like dates", text: `{"d": 20250304}`, table: "d BIGINT / 20250304", says: "--date-format %Y%m%d"},
		{name: "one object", text: `{"a": 1.234, "b": true}`, table: "a DOUBLE, b BOOLEAN / 1.234|true"},
		{name: "dates as numbers", text: `{"d": 20250304, "n": 7}`, options: Options{DateFormat: "%Y%m%d"}, table: "d DATE, n BIGINT / 2025-03-04|7", says: "--date-format"},
		{name: "scalars", text: "[1, null, 2]", table: "value BIGINT / 1 / ∅ / 2"},
		{name: "late key", text: `{"a": 1} {} {"A": 2}`, table: "a BIGINT, A_2 BIGINT / 1|∅ / ∅|∅ / ∅|2", says: "A_2"},
		{name: "digits", text: `{"a": 12345678901234567890123, "b": 0.12345678901234567891}`, table: "a VARCHAR, b DECIMAL(38,20) / 12345678901234567890123|0.12345678901234567891", warns: "every digit"},
		{name: "strings stay", text: `{"a": "12", "b": " x ", "c": "true"}`, table: "a VARCHAR, b VARCHAR, c VARCHAR / 12| x |true", says: "strings"},
		{name: "some numbers as strings", text: `{"a": 1} {"a": "2"}`, table: "a BIGINT / 1 / 2", says: "stored as text"},
		{name: "dates", text: `{"a": "2025-12-31", "b": "03-04-2025"}`, table: "a DATE, b VARCHAR / 2025-12-31|03-04-2025", warns: "record 1...--date-format %d-%m-%Y"},
		{name: "mixed", text: `{"a": [1]} {"a": "x"}`, table: "a VARCHAR / [1] / x", warns: "record 2"},
		{
			name: "nested", text: `{"a": {"n": 1, "l": ["x"]}} {"a": {"n": 2.5, "it's": 0.12345678901234567891, "big": 12345678901234567890123}}`,
			table: `a STRUCT(n DOUBLE, l VARCHAR[], "it's" DECIMAL(38,20), big VARCHAR) / {'n': 1.0, 'l': [x], 'it\'s': NULL, 'big': NULL} / ` +
				`{'n': 2.5, 'l': NULL, 'it\'s': 0.12345678901234567891, 'big': 12345678901234567890123}`,
		},
		{name: "nested and mixed", text: `{"a": [1, "x"], "b": {}, "c": {"k": 1, "K": 2}}`, table: `a JSON[], b JSON, c JSON / [1, "x"]|{}|{"k": 1, "K": 2}`},

		{name: "comma", text: "[\n{\"a\": 1},\n{\"a\": 2},\n]", refuses: "line 4"},
		{name: "missing comma", text: "[\n{\"a\": 1}\n{\"a\": 2}\n]", refuses: "line 3"},
		{name: "bad line", text: lines + "{\n\"a\": NaN}\n", refuses: "line 4...not JSON"},
		{name: "cut in a record", text: lines + `{"a": `, refuses: "ends in the middle"},
		{name: "cut between records", text: `[{"a": 1}`, refuses: "ends in the middle"},
		{name: "stray bracket", text: lines + "]", refuses: "line 3"},
		{name: "twice", text: `{"a": 1, "a": 2}`, refuses: "appears twice"},
		{name: "not UTF-8", text: lines + "{\"b\": \"\xe9\"}", refuses: "record 3...--encoding"},
		{name: "no records", text: "[]", refuses: "no records"},
		{name: "no keys", text: "[{}]", refuses: "no columns"},
		{name: "deep", text: `{"a":` + strings.Repeat("[", 20000), refuses: "depth"},
	})
}
