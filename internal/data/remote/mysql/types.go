package mysql

import (
	"database/sql/driver"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"scaup/internal/data/remote/internal/batch"
)

// columnsOf reads a TIMESTAMP in zone, or as it stands if that is nil.
func columnsOf(rows driver.Rows, zone *time.Location) []batch.Column {
	columns := make([]batch.Column, len(rows.Columns()))
	for i, name := range rows.Columns() {
		c := &columns[i]
		c.Name = name
		switch typeName := rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i); typeName {
		case "DECIMAL":
			// A sum is declared 22 digits wider than its column.
			if precision, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i); precision > batch.MaxDigits || precision < max(scale, 1) {
				c.Inferrer = batch.AnyDecimal()
			} else {
				c.Decoder = batch.Decimal(int(precision), int(scale))
			}
		case "DATE":
			c.Inferrer = batch.Either(isDate, batch.Date(), batch.Text())
		case "DATETIME":
			c.Inferrer = batch.Either(isDate, moments(nil), batch.Text())
		case "TIMESTAMP":
			c.Inferrer = batch.Either(isDate, moments(zone), batch.Text())
		case "TIME":
			c.Inferrer = batch.Either(isTimeOfDay, batch.Parsed(arrow.FixedWidthTypes.Time64us, timeOfDay),
				batch.Parsed(arrow.FixedWidthTypes.MonthDayNanoInterval, interval))
		default:
			c.Decoder = decoderOf(typeName)
		}
	}
	return columns
}

func decoderOf(typeName string) batch.Decoder {
	types := arrow.PrimitiveTypes
	switch typeName {
	case "TINYINT":
		return signed[int8](types.Int8)
	case "SMALLINT", "YEAR":
		return signed[int16](types.Int16)
	case "MEDIUMINT", "INT":
		return signed[int32](types.Int32)
	case "BIGINT":
		return signed[int64](types.Int64)
	case "UNSIGNED TINYINT":
		return unsigned[uint8](types.Uint8)
	case "UNSIGNED SMALLINT":
		return unsigned[uint16](types.Uint16)
	case "UNSIGNED MEDIUMINT", "UNSIGNED INT":
		return unsigned[uint32](types.Uint32)
	case "UNSIGNED BIGINT":
		return unsigned[uint64](types.Uint64)
	case "BIT":
		return batch.Parsed(types.Uint64, bitField)
	case "FLOAT":
		return batch.Parsed(types.Float32, func(text []byte) (float32, error) {
			n, err := strconv.ParseFloat(string(text), 32)
			return float32(n), err
		})
	case "DOUBLE":
		return batch.Parsed(types.Float64, func(text []byte) (float64, error) { return strconv.ParseFloat(string(text), 64) })
	case "JSON":
		return batch.JSON()
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY", "VECTOR":
		return batch.Bytes()
	default:
		return batch.Text()
	}
}

var errRange = errors.New("a value lies outside the range of its type. Cast the column to a wider one")

func signed[T int8 | int16 | int32 | int64](t arrow.DataType) batch.Decoder {
	return batch.Parsed(t, func(text []byte) (T, error) {
		n, err := strconv.ParseInt(string(text), 10, 64)
		if err != nil || int64(T(n)) != n {
			return 0, errRange
		}
		return T(n), nil
	})
}

func unsigned[T uint8 | uint16 | uint32 | uint64](t arrow.DataType) batch.Decoder {
	return batch.Parsed(t, func(text []byte) (T, error) {
		n, err := strconv.ParseUint(string(text), 10, 64)
		if err != nil || uint64(T(n)) != n {
			return 0, errRange
		}
		return T(n), nil
	})
}

func bitField(bytes []byte) (n uint64, err error) {
	if len(bytes) > 8 {
		return 0, errRange
	}
	for _, b := range bytes {
		n = n<<8 | uint64(b)
	}
	return n, nil
}

// isDate is false for 0000-00-00 and its like, which MySQL allows and no calendar has.
func isDate(text []byte) bool {
	_, err := time.Parse(time.DateOnly, string(text[:min(len(text), len(time.DateOnly))]))
	return err == nil
}

func moments(zone *time.Location) batch.Decoder {
	zoned := zone != nil
	if !zoned {
		zone = time.UTC
	}
	return batch.Timestamp(zoned, func(text []byte) (time.Time, error) {
		return time.ParseInLocation(time.DateTime, string(text), zone)
	})
}

// duration reads a TIME, which runs from -838:59:59 to 838:59:59.
func duration(text []byte) (time.Duration, error) {
	return time.ParseDuration(strings.Replace(strings.Replace(string(text), ":", "h", 1), ":", "m", 1) + "s")
}

func isTimeOfDay(text []byte) bool {
	d, _ := duration(text)
	return 0 <= d && d < 24*time.Hour
}

func timeOfDay(text []byte) (arrow.Time64, error) {
	d, err := duration(text)
	return arrow.Time64(d.Microseconds()), err
}

func interval(text []byte) (arrow.MonthDayNanoInterval, error) {
	d, err := duration(text)
	return arrow.MonthDayNanoInterval{Nanoseconds: int64(d)}, err
}
