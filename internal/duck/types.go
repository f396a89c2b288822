package duck

import (
	"fmt"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql/sqltext"
)

type scalarType struct {
	name string
	// width is the size of one value in a vector.
	width int
}

var scalarTypes = map[capi.Type]scalarType{
	capi.TypeBoolean: {"BOOLEAN", 1}, capi.TypeSQLNull: {"NULL", 4},
	capi.TypeTinyInt: {"TINYINT", 1}, capi.TypeSmallInt: {"SMALLINT", 2}, capi.TypeInteger: {"INTEGER", 4},
	capi.TypeBigInt: {"BIGINT", 8}, capi.TypeHugeInt: {"HUGEINT", 16}, capi.TypeBigNum: {"BIGNUM", 16},
	capi.TypeUTinyInt: {"UTINYINT", 1}, capi.TypeUSmallInt: {"USMALLINT", 2}, capi.TypeUInteger: {"UINTEGER", 4},
	capi.TypeUBigInt: {"UBIGINT", 8}, capi.TypeUHugeInt: {"UHUGEINT", 16},
	capi.TypeFloat: {"FLOAT", 4}, capi.TypeDouble: {"DOUBLE", 8},
	capi.TypeDate: {"DATE", 4}, capi.TypeInterval: {"INTERVAL", 16},
	capi.TypeTime: {"TIME", 8}, capi.TypeTimeNS: {"TIME_NS", 8}, capi.TypeTimeTZ: {"TIME WITH TIME ZONE", 8},
	capi.TypeTimestamp: {"TIMESTAMP", 8}, capi.TypeTimestampS: {"TIMESTAMP_S", 8},
	capi.TypeTimestampMS: {"TIMESTAMP_MS", 8}, capi.TypeTimestampNS: {"TIMESTAMP_NS", 8},
	capi.TypeTimestampTZ: {"TIMESTAMP WITH TIME ZONE", 8}, capi.TypeTimestampTZNS: {"TIMESTAMPTZ_NS", 8},
	capi.TypeVarchar: {"VARCHAR", 16}, capi.TypeBlob: {"BLOB", 16}, capi.TypeBit: {"BIT", 16},
	capi.TypeUUID: {"UUID", 16}, capi.TypeGeometry: {"GEOMETRY", 16}, capi.TypeVariant: {"VARIANT", 256},
}

// maxEnumLabels is how many labels a type's name lists before it is just ENUM.
const maxEnumLabels = 32

// typeName spells a type as typeof does. The C API has no call for it.
func typeName(logical capi.LogicalType) string {
	if alias := capi.LogicalTypeGetAlias(logical); alias != "" {
		return alias
	}
	switch id := capi.GetTypeId(logical); id {
	case capi.TypeDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", capi.DecimalWidth(logical), capi.DecimalScale(logical))
	case capi.TypeList:
		return childName(capi.ListTypeChildType(logical)) + "[]"
	case capi.TypeArray:
		return fmt.Sprintf("%s[%d]", childName(capi.ArrayTypeChildType(logical)), capi.ArrayTypeArraySize(logical))
	case capi.TypeMap:
		return fmt.Sprintf("MAP(%s, %s)", childName(capi.MapTypeKeyType(logical)), childName(capi.MapTypeValueType(logical)))
	case capi.TypeStruct:
		return composite("STRUCT", capi.StructTypeChildCount(logical), func(i capi.IdxT) string {
			return member(capi.StructTypeChildName(logical, i), capi.StructTypeChildType(logical, i))
		})
	case capi.TypeUnion:
		return composite("UNION", capi.UnionTypeMemberCount(logical), func(i capi.IdxT) string {
			return member(capi.UnionTypeMemberName(logical, i), capi.UnionTypeMemberType(logical, i))
		})
	case capi.TypeEnum:
		if capi.EnumDictionarySize(logical) > maxEnumLabels {
			return "ENUM"
		}
		return composite("ENUM", capi.IdxT(capi.EnumDictionarySize(logical)), func(i capi.IdxT) string {
			return sqltext.Literal(capi.EnumDictionaryValue(logical, i))
		})
	default:
		if scalar, ok := scalarTypes[id]; ok {
			return scalar.name
		}
		return "UNKNOWN"
	}
}

func childName(child capi.LogicalType) string {
	defer capi.DestroyLogicalType(&child)
	return typeName(child)
}

func member(name string, child capi.LogicalType) string {
	if name == "" {
		return childName(child)
	}
	if !sqltext.IsWord(name) {
		name = sqltext.Ident(name)
	}
	return name + " " + childName(child)
}

func composite(kind string, count capi.IdxT, part func(capi.IdxT) string) string {
	parts := make([]string, count)
	for i := range count {
		parts[i] = part(i)
	}
	return kind + "(" + strings.Join(parts, ", ") + ")"
}
