package sqlite

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"scaup/internal/data/remote/internal/batch"
)

// Any column may hold any of SQLite's storage classes, so each value starts with a byte that gives its own.
const (
	classInteger byte = 1 << iota
	classReal
	classText
	classBlob
)

type rows struct {
	result  driver.Rows
	values  []driver.Value
	buffers [][]byte
	row     [][]byte
}

func newRows(result driver.Rows) *rows {
	width := len(result.Columns())
	return &rows{result: result, values: make([]driver.Value, width), buffers: make([][]byte, width), row: make([][]byte, width)}
}

func (r *rows) Close() { _ = r.result.Close() }

func (r *rows) Next() ([][]byte, error) {
	if err := r.result.Next(r.values); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for i, value := range r.values {
		buffer := r.buffers[i][:0]
		switch v := value.(type) {
		case nil:
			r.row[i] = nil
			continue
		case int64:
			buffer = binary.NativeEndian.AppendUint64(append(buffer, classInteger), uint64(v))
		case float64:
			buffer = binary.NativeEndian.AppendUint64(append(buffer, classReal), math.Float64bits(v))
		case []byte:
			buffer = append(append(buffer, classBlob), v...)
		case string:
			if buffer = append(append(buffer, classText), v...); !utf8.ValidString(v) {
				buffer[0] = classBlob
			}
		default:
			return nil, fmt.Errorf("the driver converted a value to %T", v)
		}
		r.row[i], r.buffers[i] = buffer, buffer
	}
	return r.row, nil
}

func asInteger(value []byte) int64 { return int64(binary.NativeEndian.Uint64(value[1:])) }

func asReal(value []byte) float64 {
	if value[0] == classInteger {
		return float64(asInteger(value))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(value[1:]))
}

// asText spells any value so that it can be read back exactly.
func asText(value []byte) []byte {
	switch value[0] {
	case classInteger:
		return strconv.AppendInt(nil, asInteger(value), 10)
	case classReal:
		if size := math.Abs(asReal(value)); size != 0 && (size < 1e-9 || size >= 1e21) {
			return strconv.AppendFloat(nil, asReal(value), 'e', -1, 64)
		}
		return strconv.AppendFloat(nil, asReal(value), 'f', -1, 64)
	case classBlob:
		return fmt.Appendf(nil, "X'%X'", value[1:])
	default:
		return value[1:]
	}
}

// candidate is a type that a column has if every value fits it.
type candidate struct {
	fits    func(value []byte) bool
	decoder batch.Decoder
}

// inferrer holds the candidates that are left, best first. Text fits all.
type inferrer struct{ candidates []candidate }

func (n *inferrer) Decoder() batch.Decoder {
	if len(n.candidates) == 0 {
		return batch.Text().After(asText)
	}
	return n.candidates[0].decoder
}

func (n *inferrer) Observe(value []byte) {
	for i := len(n.candidates) - 1; i >= 0; i-- {
		if !n.candidates[i].fits(value) {
			n.candidates = append(n.candidates[:i], n.candidates[i+1:]...)
		}
	}
}

// newInferrer puts first the type that a column declares, in lower case, which also serves if it has no values.
func newInferrer(declared string) batch.Inferrer {
	integers := candidate{
		func(v []byte) bool { return v[0] == classInteger },
		batch.Parsed(arrow.PrimitiveTypes.Int64, func(v []byte) (int64, error) { return asInteger(v), nil }),
	}
	reals := candidate{
		func(v []byte) bool {
			return v[0] == classReal || v[0] == classInteger && -1<<53 <= asInteger(v) && asInteger(v) <= 1<<53
		},
		batch.Parsed(arrow.PrimitiveTypes.Float64, func(v []byte) (float64, error) { return asReal(v), nil }),
	}
	blobs := candidate{
		func(v []byte) bool { return v[0] == classBlob },
		batch.Parsed(arrow.BinaryTypes.Binary, func(v []byte) ([]byte, error) { return v[1:], nil }),
	}
	var first []candidate
	name, size, _ := strings.Cut(strings.ReplaceAll(declared, " ", ""), "(")
	switch {
	case name == "date" || name == "datetime" || strings.HasPrefix(name, "timestamp"):
		first = moments(name == "date")
	case name == "boolean" || name == "bool":
		first = []candidate{{
			func(v []byte) bool { return v[0] == classInteger && asInteger(v)|1 == 1 },
			batch.Parsed(arrow.FixedWidthTypes.Boolean, func(v []byte) (bool, error) { return asInteger(v) == 1, nil }),
		}}
	case name == "decimal" || name == "numeric":
		first = decimals(size)
	case strings.Contains(name, "char") || strings.Contains(name, "text") || name == "clob":
		first = []candidate{{func(v []byte) bool { return v[0] == classText }, batch.Text().After(asText)}}
	case name == "real" || strings.HasPrefix(name, "floa") || strings.HasPrefix(name, "doub"):
		first = []candidate{reals}
	case name == "blob":
		first = []candidate{blobs}
	}
	return &inferrer{append(first, integers, reals, blobs)}
}

// decimals reads a size such as "10,2)".
func decimals(size string) []candidate {
	var precision, scale int
	_, _ = fmt.Sscanf(size, "%d,%d", &precision, &scale)
	if precision < 1 || precision > batch.MaxDigits || scale < 0 || scale > precision {
		return nil
	}
	fits := func(v []byte) bool {
		_, fits := batch.ParseDecimal(asText(v), precision, scale)
		return fits && v[0] <= classReal
	}
	return []candidate{{fits, batch.Decimal(precision, scale).After(asText)}}
}

func moments(dateFirst bool) []candidate {
	var all []candidate
	if dateFirst {
		all = append(all, candidate{func(v []byte) bool {
			_, err := time.Parse(time.DateOnly, string(asText(v)))
			return err == nil
		}, batch.Date().After(asText)})
	}
	for _, zoned := range []bool{false, true} {
		parse := func(text []byte) (time.Time, error) { return parseMoment(string(text), zoned) }
		all = append(all, candidate{func(v []byte) bool {
			t, err := parse(asText(v))
			return err == nil && t.Nanosecond()%1000 == 0
		}, batch.Timestamp(zoned, parse).After(asText)})
	}
	return all
}

// parseMoment reads the forms of ISO 8601 that SQLite's date functions do.
func parseMoment(text string, zoned bool) (time.Time, error) {
	text = strings.Replace(text, "T", " ", 1)
	layout := time.DateTime
	switch {
	case zoned:
		layout += "Z07:00"
	case len(text) == len(time.DateOnly) || len(text) == len("2006-01-02 15:04"):
		layout = layout[:len(text)]
	}
	return time.Parse(layout, text)
}
