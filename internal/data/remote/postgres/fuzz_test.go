package postgres

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5/pgtype"
)

// Whatever a server sends for a value, it becomes one value of the column or an error.
func FuzzBinaryValue(f *testing.F) {
	types := []uint32{
		pgtype.NumericOID, pgtype.NumericArrayOID, pgtype.Int4ArrayOID, pgtype.TextArrayOID, pgtype.IntervalOID, pgtype.JSONBOID,
		pgtype.UUIDOID, pgtype.DateOID, pgtype.TimeOID, pgtype.TimestamptzOID, pgtype.BoolArrayOID,
	}
	const numeric = "\x00\x02\x00\x00\x40\x00\x00\x02\x00\x0c\x0d\x48"
	f.Add(uint8(0), int32(20<<16+2+4), []byte(numeric))
	f.Add(uint8(1), int32(-1), []byte("\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x06\xa4\x00\x00\x00\x02\x00\x00\x00\x01\xff\xff\xff\xff\x00\x00\x00\x0c"+numeric))
	f.Fuzz(func(t *testing.T, choice uint8, modifier int32, value []byte) {
		column, known, err := new(statement).columnOf(types[int(choice)%len(types)], modifier)
		if err != nil || !known {
			t.Fatal(known, err)
		}
		decoder := column.Decoder
		if column.Inferrer != nil {
			column.Inferrer.Observe(value)
			decoder = column.Inferrer.Decoder()
		}
		builder := array.NewBuilder(memory.DefaultAllocator, decoder.Type)
		defer builder.Release()
		if decoder.Append(builder, value) == nil && builder.Len() != 1 {
			t.Errorf("%x became %d values", value, builder.Len())
		}
	})
}
