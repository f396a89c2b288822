package trino

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/google/uuid"
	"github.com/trinodb/trino-go-client/trino"
)

// appendValue takes a value as the driver gives it: converted at the top and inside a row,
// and as it came in JSON inside an array or a map.
func appendValue(builder array.Builder, value any) error {
	switch v := value.(type) {
	case nil:
		builder.AppendNull()
		return nil
	case time.Time:
		return appendTime(builder, v)
	case []any:
		return appendList(builder, v)
	case map[string]any:
		return appendMap(builder, v)
	case trino.Row:
		return appendRow(builder, v)
	default:
		return appendScalar(builder, value)
	}
}

func appendScalar(builder array.Builder, value any) error {
	text, isText := value.(string)
	if !isText {
		text = fmt.Sprint(value)
	}
	switch b := builder.(type) {
	case *array.StringBuilder:
		b.Append(text)
	case *array.BinaryBuilder:
		if data, ok := value.([]byte); ok {
			b.Append(data)
			return nil
		}
		return b.AppendValueFromString(text)
	case *array.FixedSizeBinaryBuilder:
		id, err := uuid.Parse(text)
		b.Append(id[:])
		return err
	case *array.MonthDayNanoIntervalBuilder:
		var interval trino.Interval
		err := interval.Scan(text)
		const day = 24 * time.Hour
		b.Append(arrow.MonthDayNanoInterval{Months: int32(interval.Months), Days: int32(interval.Duration / day), Nanoseconds: int64(interval.Duration % day)})
		return err
	case *array.Date32Builder, *array.Time64Builder, *array.TimestampBuilder:
		// The driver's scanner knows Trino's spellings of times and zones.
		times := trino.NullSlice[time.Time]{Location: time.UTC}
		if err := times.Scan([]any{text}); err != nil {
			return err
		}
		return appendTime(builder, times.Slice[0])
	default:
		return builder.AppendValueFromString(text)
	}
	return nil
}

func appendTime(builder array.Builder, t time.Time) error {
	switch b := builder.(type) {
	case *array.Date32Builder:
		b.Append(arrow.Date32FromTime(t))
	case *array.Time64Builder:
		hour, minute, second := t.Clock()
		b.Append(arrow.Time64(((hour*60+minute)*60+second)*1e6 + t.Nanosecond()/1e3))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(t.UnixMicro()))
	default:
		// Arrow has no time with a zone.
		return appendScalar(builder, t.Format("15:04:05.999999999-07:00"))
	}
	return nil
}

var errShape = errors.New("a value does not have the shape of its type")

func appendList(builder array.Builder, items []any) (err error) {
	list, ok := builder.(*array.ListBuilder)
	if !ok {
		return errShape
	}
	list.Append(true)
	for _, item := range items {
		err = errors.Join(err, appendValue(list.ValueBuilder(), item))
	}
	return err
}

func appendMap(builder array.Builder, entries map[string]any) (err error) {
	m, ok := builder.(*array.MapBuilder)
	if !ok {
		return errShape
	}
	m.Append(true)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		err = errors.Join(err, appendValue(m.KeyBuilder(), key), appendValue(m.ItemBuilder(), entries[key]))
	}
	return err
}

func appendRow(builder array.Builder, row trino.Row) (err error) {
	if !row.Valid {
		return appendValue(builder, nil)
	}
	members, ok := builder.(*array.StructBuilder)
	if !ok || members.NumField() != row.Len() {
		return errShape
	}
	members.Append(true)
	for i := range row.Len() {
		err = errors.Join(err, appendValue(members.FieldBuilder(i), row.Value(i)))
	}
	return err
}
