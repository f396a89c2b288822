package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"scaup/internal/data/remote/internal/batch"
)

// The driver names no constants for these.
const (
	moneyOID      = 790
	moneyArrayOID = 791
	// firstUserOID starts the types that are not built in.
	firstUserOID = 16384
)

// columnsOf asks for the binary form of each type that it can read, and for the server's text of any other.
func (s *statement) columnsOf(fields []pgconn.FieldDescription) (columns []batch.Column, formats []int16, err error) {
	for _, field := range fields {
		column, known, err := s.columnOf(field.DataTypeOID, field.TypeModifier)
		if err != nil {
			return nil, nil, err
		}
		format := int16(pgtype.BinaryFormatCode)
		if !known {
			column, format = batch.Column{Decoder: batch.Text()}, pgtype.TextFormatCode
		}
		column.Name = field.Name
		columns, formats = append(columns, column), append(formats, format)
	}
	return columns, formats, nil
}

func (s *statement) columnOf(oid uint32, modifier int32) (column batch.Column, known bool, err error) {
	switch oid {
	case pgtype.NumericOID:
		return numericColumn(modifier), true, nil
	case moneyOID:
		// The server counts the smallest unit of its locale's currency.
		scale, err := s.lookUp("SELECT scale(1::money::numeric)")
		t := &arrow.Decimal128Type{Precision: 19, Scale: int32(scale)}
		column.Decoder = fixed(t, 8, func(v []byte) decimal128.Num { return decimal128.FromI64(int64At(v)) })
		return column, true, err
	}
	if column.Decoder, known = scalarDecoder(oid); known {
		return column, true, nil
	}
	itemOID, err := s.itemOID(oid)
	if itemOID == 0 || err != nil {
		return column, false, err
	}
	item, known, err := s.columnOf(itemOID, modifier)
	return batch.Column{Inferrer: &arrayInferrer{item: item}}, known, err
}

// itemOID returns the type in which an array's items travel, or 0 for another type.
func (s *statement) itemOID(oid uint32) (uint32, error) {
	if oid < firstUserOID {
		return map[uint32]uint32{
			pgtype.BoolArrayOID: pgtype.BoolOID, pgtype.Int2ArrayOID: pgtype.Int2OID, pgtype.Int4ArrayOID: pgtype.Int4OID,
			pgtype.Int8ArrayOID: pgtype.Int8OID, pgtype.OIDArrayOID: pgtype.OIDOID, pgtype.Float4ArrayOID: pgtype.Float4OID,
			pgtype.Float8ArrayOID: pgtype.Float8OID, pgtype.NumericArrayOID: pgtype.NumericOID, moneyArrayOID: moneyOID,
			pgtype.TextArrayOID: pgtype.TextOID, pgtype.VarcharArrayOID: pgtype.TextOID, pgtype.BPCharArrayOID: pgtype.TextOID,
			pgtype.NameArrayOID: pgtype.TextOID, pgtype.ByteaArrayOID: pgtype.ByteaOID, pgtype.UUIDArrayOID: pgtype.UUIDOID,
			pgtype.JSONArrayOID: pgtype.JSONOID, pgtype.JSONBArrayOID: pgtype.JSONBOID, pgtype.DateArrayOID: pgtype.DateOID,
			pgtype.TimeArrayOID: pgtype.TimeOID, pgtype.IntervalArrayOID: pgtype.IntervalOID,
			pgtype.TimestampArrayOID: pgtype.TimestampOID, pgtype.TimestamptzArrayOID: pgtype.TimestamptzOID,
		}[oid], nil
	}
	// An enum travels as its label, and a domain as its base type.
	item, err := s.lookUp(fmt.Sprintf(`SELECT CASE typtype WHEN 'e' THEN %d ELSE typbasetype::int8 END FROM pg_type
		WHERE typarray = %d AND NOT typcategory = 'A'`, pgtype.TextOID, oid))
	return uint32(item), err
}

// lookUp returns the one number that a query gives, or 0.
func (s *statement) lookUp(sql string) (int64, error) {
	results, err := s.conn.Exec(context.Background(), sql).ReadAll()
	if err != nil || len(results) == 0 || len(results[0].Rows) == 0 {
		return 0, err
	}
	return strconv.ParseInt(string(results[0].Rows[0][0]), 10, 64)
}

// PostgreSQL counts from 2000, and Arrow from 1970.
const (
	epochDays    = 10957
	microsPerDay = 24 * 60 * 60 * 1_000_000
	epochMicros  = epochDays * microsPerDay
)

func scalarDecoder(oid uint32) (d batch.Decoder, known bool) {
	switch oid {
	case pgtype.BoolOID:
		d = fixed(arrow.FixedWidthTypes.Boolean, 1, func(v []byte) bool { return v[0] != 0 })
	case pgtype.Int2OID:
		d = fixed(arrow.PrimitiveTypes.Int16, 2, int16At)
	case pgtype.Int4OID:
		d = fixed(arrow.PrimitiveTypes.Int32, 4, int32At)
	case pgtype.Int8OID:
		d = fixed(arrow.PrimitiveTypes.Int64, 8, int64At)
	case pgtype.OIDOID:
		d = fixed(arrow.PrimitiveTypes.Uint32, 4, func(v []byte) uint32 { return uint32(int32At(v)) })
	case pgtype.Float4OID:
		d = fixed(arrow.PrimitiveTypes.Float32, 4, func(v []byte) float32 { return math.Float32frombits(uint32(int32At(v))) })
	case pgtype.Float8OID:
		d = fixed(arrow.PrimitiveTypes.Float64, 8, func(v []byte) float64 { return math.Float64frombits(uint64(int64At(v))) })
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.NameOID:
		d = batch.Text()
	case pgtype.ByteaOID:
		d = batch.Bytes()
	case pgtype.JSONOID:
		d = batch.JSON()
	case pgtype.JSONBOID:
		// The text follows a byte that gives the format's version.
		d = batch.JSON().After(func(v []byte) []byte { return v[min(1, len(v)):] })
	case pgtype.UUIDOID:
		d = fixed(&arrow.FixedSizeBinaryType{ByteWidth: 16}, 16, func(v []byte) []byte { return v })
		d.Extension = "arrow.uuid"
	case pgtype.DateOID:
		d = fixed(arrow.FixedWidthTypes.Date32, 4, date)
	case pgtype.TimeOID:
		d = fixed(arrow.FixedWidthTypes.Time64us, 8, func(v []byte) arrow.Time64 { return arrow.Time64(int64At(v)) })
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		d = batch.Parsed(batch.TimestampType(oid == pgtype.TimestamptzOID), timestamp)
	case pgtype.IntervalOID:
		d = batch.Parsed(arrow.FixedWidthTypes.MonthDayNanoInterval, interval)
	}
	return d, d.Type != nil
}

var errMalformed = errors.New("the server sent a malformed value")

// fixed is the decoder for values of one size.
func fixed[T any](t arrow.DataType, size int, read func([]byte) T) batch.Decoder {
	return batch.Parsed(t, func(value []byte) (none T, _ error) {
		if len(value) != size {
			return none, errMalformed
		}
		return read(value), nil
	})
}

func int16At(v []byte) int16 { return int16(binary.BigEndian.Uint16(v)) }
func int32At(v []byte) int32 { return int32(binary.BigEndian.Uint32(v)) }
func int64At(v []byte) int64 { return int64(binary.BigEndian.Uint64(v)) }

// date and timestamp keep the infinities, of which DuckDB's lower one is one above PostgreSQL's.
func date(v []byte) arrow.Date32 {
	days := int32At(v)
	if days == math.MaxInt32 || days == math.MinInt32 {
		return arrow.Date32(max(days, -math.MaxInt32))
	}
	return arrow.Date32(days + epochDays)
}

func timestamp(v []byte) (arrow.Timestamp, error) {
	if len(v) != 8 {
		return 0, errMalformed
	}
	switch micros := int64At(v); {
	case micros == math.MaxInt64 || micros == math.MinInt64:
		return arrow.Timestamp(max(micros, -math.MaxInt64)), nil
	case micros >= math.MaxInt64-epochMicros:
		return 0, errors.New("a timestamp lies beyond DuckDB's last year, 294247. Cast the column to text")
	default:
		return arrow.Timestamp(micros + epochMicros), nil
	}
}

func interval(v []byte) (none arrow.MonthDayNanoInterval, _ error) {
	if len(v) != 16 {
		return none, errMalformed
	}
	micros, days := int64At(v), int64(int32At(v[8:]))
	// Arrow's nanoseconds hold 292 years of hours.
	if micros > math.MaxInt64/1000 || micros < math.MinInt64/1000 {
		micros, days = micros%microsPerDay, days+micros/microsPerDay
	}
	// Since version 17, the largest and the smallest interval stand for the infinities.
	if days != int64(int32(days)) {
		return none, errors.New("an interval is infinite, or longer than DuckDB's longest. Cast the column to text")
	}
	return arrow.MonthDayNanoInterval{Months: int32At(v[12:]), Days: int32(days), Nanoseconds: micros * 1000}, nil
}
