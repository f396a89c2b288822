package batch

import (
	"errors"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Decoder appends the values of one column, none of them NULL.
type Decoder struct {
	Type arrow.DataType
	// Extension names the Arrow extension type, such as arrow.uuid, if there is one.
	Extension string
	Append    func(builder array.Builder, value []byte) error
}

// Field describes a column, or the item of a list, that holds the decoder's values.
func (d Decoder) Field(name string) arrow.Field {
	field := arrow.Field{Name: name, Type: d.Type, Nullable: true}
	if d.Extension != "" {
		field.Metadata = arrow.MetadataFrom(map[string]string{"ARROW:extension:name": d.Extension, "ARROW:extension:metadata": ""})
	}
	return field
}

// Parsed is the decoder for a type whose builder appends a T.
func Parsed[T any](t arrow.DataType, parse func([]byte) (T, error)) Decoder {
	// A decoder serves one builder, and an assertion for each value would take a tenth of the time.
	var typed interface{ Append(T) }
	return Decoder{Type: t, Append: func(builder array.Builder, value []byte) error {
		if typed == nil {
			typed = builder.(interface{ Append(T) })
		}
		parsed, err := parse(value)
		if err == nil {
			typed.Append(parsed)
		}
		return err
	}}
}

var errEncoding = errors.New("a value is not UTF-8. Set the connection's character set back, or cast the column to bytes")

// Text decodes UTF-8.
func Text() Decoder {
	return Decoder{Type: arrow.BinaryTypes.String, Append: func(builder array.Builder, value []byte) error {
		if !utf8.Valid(value) {
			return errEncoding
		}
		builder.(*array.StringBuilder).BinaryBuilder.Append(value)
		return nil
	}}
}

// JSON decodes the text of a document.
func JSON() Decoder {
	d := Text()
	d.Extension = "arrow.json"
	return d
}

// Bytes takes a value as it is.
func Bytes() Decoder {
	return Parsed(arrow.BinaryTypes.Binary, func(value []byte) ([]byte, error) { return value, nil })
}

// Date decodes YYYY-MM-DD.
func Date() Decoder {
	return Parsed(arrow.FixedWidthTypes.Date32, func(value []byte) (arrow.Date32, error) {
		t, err := time.Parse(time.DateOnly, string(value))
		return arrow.Date32FromTime(t), err
	})
}

// Timestamp decodes moments with parse. They are instants if zoned is set, and otherwise parse gives them in UTC.
func Timestamp(zoned bool, parse func([]byte) (time.Time, error)) Decoder {
	return Parsed(TimestampType(zoned), func(value []byte) (arrow.Timestamp, error) {
		t, err := parse(value)
		return arrow.Timestamp(t.UnixMicro()), err
	})
}

// TimestampType is DuckDB's TIMESTAMP or, if zoned is set, its TIMESTAMPTZ.
func TimestampType(zoned bool) arrow.DataType {
	if zoned {
		return arrow.FixedWidthTypes.Timestamp_us
	}
	return &arrow.TimestampType{Unit: arrow.Microsecond}
}

// Either infers the usual decoder if fits holds for every value, and else the other.
func Either(fits func([]byte) bool, usual, other Decoder) Inferrer {
	return &either{fits: fits, usual: usual, other: other}
}

type either struct {
	fits         func([]byte) bool
	usual, other Decoder
	misfit       bool
}

func (e *either) Observe(value []byte) { e.misfit = e.misfit || !e.fits(value) }

func (e *either) Decoder() Decoder {
	if e.misfit {
		return e.other
	}
	return e.usual
}

// After returns a decoder that converts each value before d sees it.
func (d Decoder) After(convert func([]byte) []byte) Decoder {
	appendConverted := d.Append
	d.Append = func(builder array.Builder, value []byte) error { return appendConverted(builder, convert(value)) }
	return d
}
