package sql

import (
	"encoding/json"
	"strings"
)

// The types of this file and of expr.go mirror what DuckDB's json_serialize_sql gives. A tag names a field's
// key there, and after a comma the value that an empty field stands for.

// Node is any part of a tree. Nodes are pointers, and an absent one is nil.
type Node interface{ base() *node }

// node keeps what the decoder has no field for, so that nothing is lost on the way back to SQL.
type node struct {
	scalars map[string]any
	unknown []*Unknown
}

func (n *node) base() *node { return n }

// Unknown is a node, or a child of one, that this package has no type for. It may hold anything,
// such as a DELETE in a CTE, so whoever must be sure about a query stops at it.
type Unknown struct {
	node
	QueryBase
	FromBase
	ExprBase
	// Kind is DuckDB's name for the node, or the key of the child.
	Kind string
	raw  any
}

// Query is a *Select, *SetOperation, *Recursive or *Unknown.
type Query interface {
	Node
	// Common returns the clauses that every kind of query has.
	Common() *QueryBase
}

// QueryBase is the WITH before a query, and the DISTINCT, ORDER BY and LIMIT that apply to its rows.
type QueryBase struct {
	CTEs      []*CTE     `sql:"cte_map.map"`
	Modifiers []Modifier `sql:"modifiers"`
}

// Common implements Query.
func (q *QueryBase) Common() *QueryBase { return q }

// OrderBy returns the keys that the rows are finally sorted by.
func (q *QueryBase) OrderBy() []*Order {
	if m := lastModifier[*OrderBy](q); m != nil {
		return m.Keys
	}
	return nil
}

// Limit returns the LIMIT and OFFSET, or nil.
func (q *QueryBase) Limit() *Limit { return lastModifier[*Limit](q) }

// Distinct returns the DISTINCT, or nil.
func (q *QueryBase) Distinct() *Distinct { return lastModifier[*Distinct](q) }

func lastModifier[M Modifier](q *QueryBase) (last M) {
	for _, modifier := range q.Modifiers {
		if m, ok := modifier.(M); ok {
			last = m
		}
	}
	return last
}

// CTE is one named query of a WITH.
type CTE struct {
	node
	Name         string   `sql:"key"`
	Columns      []string `sql:"value.aliases"`
	Query        Query    `sql:"value.query_node"`
	Materialized string   `sql:"value.materialized,CTE_MATERIALIZE_DEFAULT"`
	Keys         []Expr   `sql:"value.key_targets"`
	Aggregates   []Expr   `sql:"value.payload_aggregates"`
}

// Select is one SELECT. VALUES, DESCRIBE and PIVOT are a SELECT * of such a FROM.
type Select struct {
	node
	QueryBase
	List    []Expr `sql:"select_list"`
	From    From   `sql:"from_table"`
	Where   Expr   `sql:"where_clause"`
	GroupBy []Expr `sql:"group_expressions"`
	// GroupSets are indexes into GroupBy: one set of them all, or several for ROLLUP and its like.
	GroupSets [][]int `sql:"group_sets"`
	// Grouping is FORCE_AGGREGATES for GROUP BY ALL.
	Grouping string          `sql:"aggregate_handling,STANDARD_HANDLING"`
	Having   Expr            `sql:"having"`
	Qualify  Expr            `sql:"qualify"`
	Sample   json.RawMessage `sql:"sample"`
}

// SetOperation is a UNION, EXCEPT or INTERSECT.
type SetOperation struct {
	node
	QueryBase
	// Op is UNION, UNION_BY_NAME, EXCEPT or INTERSECT.
	Op      string  `sql:"setop_type"`
	All     bool    `sql:"setop_all"`
	Queries []Query `sql:"children"`
}

// Recursive is the body of a recursive CTE, whose Step reads it by Name.
type Recursive struct {
	node
	QueryBase
	Name    string   `sql:"cte_name"`
	Columns []string `sql:"aliases"`
	All     bool     `sql:"union_all"`
	Start   Query    `sql:"left"`
	Step    Query    `sql:"right"`
	Keys    []Expr   `sql:"key_targets"`
}

// Modifier is a *Distinct, *OrderBy, *Limit or *Unknown.
type Modifier interface {
	Node
	modifier()
}

// Distinct is DISTINCT, or DISTINCT ON.
type Distinct struct {
	node
	On []Expr `sql:"distinct_on_targets"`
}

// OrderBy is a query's ORDER BY. ORDER BY ALL has one key, a *Star.
type OrderBy struct {
	node
	Keys []*Order `sql:"orders"`
}

// Order is one key of a sort.
type Order struct {
	node
	Expr Expr `sql:"expression"`
	// Direction is ASCENDING, DESCENDING or ORDER_DEFAULT.
	Direction string `sql:"type,ORDER_DEFAULT"`
	Nulls     string `sql:"null_order,ORDER_DEFAULT"`
}

// Descending reports whether the largest value comes first.
func (o *Order) Descending() bool { return o.Direction == "DESCENDING" }

// Limit is a LIMIT, an OFFSET or both.
type Limit struct {
	node
	Count  Expr `sql:"limit"`
	Offset Expr `sql:"offset"`
	// Unit is ROW_COUNT or PERCENTAGE.
	Unit string `sql:"limit_type,ROW_COUNT"`
}

func (*Distinct) modifier() {}
func (*OrderBy) modifier()  {}
func (*Limit) modifier()    {}
func (*Unknown) modifier()  {}

// From is what may follow FROM: a *Table, *Join, *Derived, *TableFunction, *Values, *Pivot, *Show,
// *NoTable or *Unknown.
type From interface {
	Node
	// As returns the alias, or "".
	As() string
	from()
}

// FromBase is what every From has.
type FromBase struct {
	Alias  string          `sql:"alias"`
	Sample json.RawMessage `sql:"sample"`
}

// As implements From.
func (f *FromBase) As() string { return f.Alias }
func (*FromBase) from()        {}

// As implements From and Expr.
func (*Unknown) As() string { return "" }

// Path is a name in its parts, such as database, schema and table.
type Path []string

// Name returns the last part.
func (p Path) Name() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// String joins the parts with dots and quotes none.
func (p Path) String() string { return strings.Join(p, ".") }

// Table is a name after FROM: a table, a view, a CTE or a file.
type Table struct {
	node
	FromBase
	Path    Path     `sql:"qualified_name.path"`
	Columns []string `sql:"column_name_alias"`
	At      *At      `sql:"at_clause"`
}

// At is the version or time at which a table is read.
type At struct {
	node
	Unit string `sql:"unit"`
	Expr Expr   `sql:"expr"`
}

// Join joins two sides. FROM a, b is an INNER join whose Match is CROSS.
type Join struct {
	node
	FromBase
	Left  From `sql:"left"`
	Right From `sql:"right"`
	// Kind is INNER, LEFT, RIGHT, FULL, SEMI or ANTI.
	Kind string `sql:"join_type,INNER"`
	// Match is REGULAR, NATURAL, CROSS, POSITIONAL, ASOF or NEAREST.
	Match   string   `sql:"ref_type,REGULAR"`
	On      Expr     `sql:"condition"`
	Using   []string `sql:"using_columns"`
	Ranking Expr     `sql:"ranking_expression"`
}

// Derived is a subquery after FROM.
type Derived struct {
	node
	FromBase
	Query      Query           `sql:"subquery.node"`
	Columns    []string        `sql:"column_name_alias"`
	Parameters json.RawMessage `sql:"subquery.named_param_map"`
}

// TableFunction is a call after FROM. Function is a *Call.
type TableFunction struct {
	node
	FromBase
	Function Expr     `sql:"function"`
	Columns  []string `sql:"column_name_alias"`
}

// Values is a VALUES list.
type Values struct {
	node
	FromBase
	Rows [][]Expr `sql:"values"`
}

// Pivot is a PIVOT, or an UNPIVOT if it has UnpivotNames.
type Pivot struct {
	node
	FromBase
	Source       From           `sql:"source"`
	On           []*PivotColumn `sql:"pivots"`
	Aggregates   []Expr         `sql:"aggregates"`
	GroupBy      []string       `sql:"groups"`
	UnpivotNames []string       `sql:"unpivot_names"`
	Columns      []string       `sql:"column_name_alias"`
}

// PivotColumn is one item of a PIVOT's ON.
type PivotColumn struct {
	node
	Exprs []Expr        `sql:"pivot_expressions"`
	In    []*PivotEntry `sql:"entries"`
}

// PivotEntry is one item of a PivotColumn's IN.
type PivotEntry struct {
	node
	Expr   Expr            `sql:"star_expr"`
	Alias  string          `sql:"alias"`
	Values json.RawMessage `sql:"values"`
}

// Show is a DESCRIBE or SUMMARIZE of Query, or a SHOW of Name.
type Show struct {
	node
	FromBase
	Kind  string `sql:"show_type"`
	Query Query  `sql:"query"`
	Path  Path   `sql:"qualified_name.path"`
}

// NoTable is the From of a SELECT that has none.
type NoTable struct {
	node
	FromBase
}
