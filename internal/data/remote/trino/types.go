package trino

import (
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"scaup/internal/sql/sqltext"
)

var simpleTypes = map[string]arrow.DataType{
	"boolean": arrow.FixedWidthTypes.Boolean, "tinyint": arrow.PrimitiveTypes.Int8, "smallint": arrow.PrimitiveTypes.Int16,
	"integer": arrow.PrimitiveTypes.Int32, "bigint": arrow.PrimitiveTypes.Int64,
	"real": arrow.PrimitiveTypes.Float32, "double": arrow.PrimitiveTypes.Float64,
	"varbinary": arrow.BinaryTypes.Binary, "date": arrow.FixedWidthTypes.Date32, "time": arrow.FixedWidthTypes.Time64us,
	// Nanoseconds would not reach the years, such as 9999, that stand for "never".
	"timestamp":                &arrow.TimestampType{Unit: arrow.Microsecond},
	"timestamp with time zone": arrow.FixedWidthTypes.Timestamp_us, "uuid": &arrow.FixedSizeBinaryType{ByteWidth: 16},
	"interval day to second": arrow.FixedWidthTypes.MonthDayNanoInterval, "interval year to month": arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// parseField reads a type such as array(row(at timestamp(3) with time zone)). What Arrow lacks becomes text.
func parseField(name, typeName string) arrow.Field {
	words, arguments := splitType(typeName)
	field := arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}
	switch {
	case words == "array" && len(arguments) == 1:
		field.Type = arrow.ListOfField(parseField("item", arguments[0]))
	case words == "map" && len(arguments) == 2:
		field.Type = arrow.MapOf(parseField("key", arguments[0]).Type, parseField("value", arguments[1]).Type)
	case words == "row":
		members := make([]arrow.Field, len(arguments))
		for i, argument := range arguments {
			members[i] = parseMember(i, argument)
		}
		field.Type = arrow.StructOf(members...)
	case words == "decimal":
		field.Type = &arrow.Decimal128Type{Precision: numberAt(arguments, 0), Scale: numberAt(arguments, 1)}
	case simpleTypes[words] != nil:
		field.Type = simpleTypes[words]
	}
	if words == "uuid" || words == "json" {
		field.Metadata = arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "arrow." + words, "ARROW:extension:metadata": ""})
	}
	return field
}

// parseMember reads "name type", or a type alone.
func parseMember(index int, member string) arrow.Field {
	first := sqltext.Next(member, 0)
	second := sqltext.Next(member, first.End)
	if second.Kind != sqltext.Word || second.Is("with", "day", "year") {
		return parseField("field"+strconv.Itoa(index), member)
	}
	return parseField(first.Name(), member[second.Start:])
}

// splitType returns a type's words outside its parentheses, and what stands inside them between commas.
func splitType(typeName string) (words string, arguments []string) {
	var outside []string
	depth, start := 0, 0
	for _, t := range sqltext.Tokens(typeName) {
		if depth == 1 && t.Is(",", ")") {
			arguments, start = append(arguments, strings.TrimSpace(typeName[start:t.Start])), t.End
		}
		switch {
		case t.Is("("):
			if depth++; depth == 1 {
				start = t.End
			}
		case t.Is(")"):
			depth--
		case depth == 0:
			outside = append(outside, t.Text)
		}
	}
	return strings.Join(outside, " "), arguments
}

func numberAt(arguments []string, i int) int32 {
	if i >= len(arguments) {
		return 0
	}
	n, _ := strconv.ParseInt(arguments[i], 10, 32)
	return int32(n)
}
