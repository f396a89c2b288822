package sql

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// kind ties a type of node to DuckDB's name for it.
type kind struct {
	of Node
	// name is the "class" of an Expr, and the "type" of any other node.
	name string
	// op is what an Expr's empty Op stands for.
	op string
}

var kinds = []kind{
	{of: &Select{}, name: "SELECT_NODE"}, {of: &SetOperation{}, name: "SET_OPERATION_NODE"}, {of: &Recursive{}, name: "RECURSIVE_CTE_NODE"},
	{of: &Distinct{}, name: "DISTINCT_MODIFIER"}, {of: &OrderBy{}, name: "ORDER_MODIFIER"}, {of: &Limit{}, name: "LIMIT_MODIFIER"},
	{of: &Table{}, name: "BASE_TABLE"}, {of: &Join{}, name: "JOIN"}, {of: &Derived{}, name: "SUBQUERY"},
	{of: &TableFunction{}, name: "TABLE_FUNCTION"}, {of: &Values{}, name: "EXPRESSION_LIST"}, {of: &Pivot{}, name: "PIVOT"},
	{of: &Show{}, name: "SHOW_REF"}, {of: &NoTable{}, name: "EMPTY"},
	{&Constant{}, "CONSTANT", "VALUE_CONSTANT"}, {&Column{}, "COLUMN_REF", "COLUMN_REF"},
	{&Positional{}, "POSITIONAL_REFERENCE", "POSITIONAL_REFERENCE"}, {&Parameter{}, "PARAMETER", "VALUE_PARAMETER"},
	{&Star{}, "STAR", "STAR"}, {&Call{}, "FUNCTION", "FUNCTION"}, {&Window{}, "WINDOW", "WINDOW_AGGREGATE"},
	{&Comparison{}, "COMPARISON", "COMPARE_EQUAL"}, {&Conjunction{}, "CONJUNCTION", "CONJUNCTION_AND"},
	{&Operator{}, "OPERATOR", "OPERATOR_NOT"}, {&Between{}, "BETWEEN", "COMPARE_BETWEEN"}, {&Case{}, "CASE", "CASE_EXPR"},
	{&Cast{}, "CAST", "OPERATOR_CAST"}, {&TypeName{}, "TYPE", "TYPE"}, {&Collate{}, "COLLATE", "COLLATE"},
	{&Lambda{}, "LAMBDA", "LAMBDA"}, {&Subquery{}, "SUBQUERY", "SUBQUERY"},
}

var (
	nodeType = reflect.TypeFor[Node]()
	exprType = reflect.TypeFor[Expr]()
	rawType  = reflect.TypeFor[json.RawMessage]()
)

// kindKey is the key under which DuckDB names a node of type t.
func kindKey(t reflect.Type) string {
	if t.Implements(exprType) {
		return "class"
	}
	return "type"
}

// layout is how one type of node is decoded, encoded and walked.
type layout struct {
	kind
	fields []field
	// wrappers are the keys of objects whose members are fields here, as cte_map is in cte_map.map.
	wrappers []string
}

type field struct {
	key, fallback string
	index         []int
	holdsNodes    bool
}

var layouts sync.Map

// layoutOf takes the type of a pointer to a node.
func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{}
	for _, k := range kinds {
		if reflect.TypeOf(k.of) == t {
			l.kind = k
		}
	}
	for _, f := range reflect.VisibleFields(t.Elem()) {
		key, fallback, _ := strings.Cut(f.Tag.Get("sql"), ",")
		if key == "" {
			continue
		}
		if f.Name == "Op" {
			fallback = l.op
		}
		if wrapper, _, nested := strings.Cut(key, "."); nested {
			l.wrappers = append(l.wrappers, wrapper)
		}
		element := f.Type
		for element.Kind() == reflect.Slice {
			element = element.Elem()
		}
		l.fields = append(l.fields, field{key, fallback, f.Index, element.Implements(nodeType)})
	}
	layouts.Store(t, l)
	return l
}
