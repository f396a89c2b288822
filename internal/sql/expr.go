package sql

import (
	"encoding/json"
	"strings"
)

// Expr is an expression: one of the types of this file that embed ExprBase, or an *Unknown.
type Expr interface {
	Node
	// As returns the alias, or "".
	As() string
	expr() *ExprBase
}

// ExprBase is what every Expr has.
type ExprBase struct {
	// Op is DuckDB's type of expression, such as COMPARE_EQUAL, CONJUNCTION_AND or OPERATOR_IS_NULL.
	Op    string `sql:"type"`
	Alias string `sql:"alias"`
}

// As implements Expr.
func (e *ExprBase) As() string      { return e.Alias }
func (e *ExprBase) expr() *ExprBase { return e }

// Constant is a literal. DATE '2025-01-01' is a Cast of one, and -2 is one by itself.
type Constant struct {
	node
	ExprBase
	// Kind is INTEGER, NUMERIC, STRING, BOOLEAN, NULL_LITERAL, HEX or BIT.
	Kind string `sql:"literal.kind"`
	Text string `sql:"literal.text"`
}

// Null reports whether the constant is NULL.
func (c *Constant) Null() bool { return c.Kind == "NULL_LITERAL" }

// Column is a name in an expression: column, table.column, column.field and so on.
type Column struct {
	node
	ExprBase
	Path Path `sql:"column_names"`
}

// Positional is #1.
type Positional struct {
	node
	ExprBase
	Index int `sql:"index"`
}

// Parameter is $name, or ? with its number for a name.
type Parameter struct {
	node
	ExprBase
	Name string `sql:"identifier"`
}

// Star is *, table.* or COLUMNS(Pattern).
type Star struct {
	node
	ExprBase
	Table            string          `sql:"relation_name"`
	Exclude          []string        `sql:"exclude_list"`
	Replace          []*Replacement  `sql:"replace_list"`
	IsColumns        bool            `sql:"columns"`
	Pattern          Expr            `sql:"expr"`
	QualifiedExclude json.RawMessage `sql:"qualified_exclude_list"`
	Rename           json.RawMessage `sql:"rename_list"`
}

// Replacement is one item of a Star's REPLACE.
type Replacement struct {
	node
	Name string `sql:"key"`
	Expr Expr   `sql:"value"`
}

// Call is a call of a function, an aggregate or a macro. Arithmetic, LIKE and || are calls too,
// of functions such as "+", and count(*) is a call of count_star.
type Call struct {
	node
	ExprBase
	Path       Path        `sql:"qualified_name.path"`
	Args       []*Argument `sql:"arguments"`
	Distinct   bool        `sql:"distinct"`
	Filter     Expr        `sql:"filter"`
	OrderBy    []*Order    `sql:"order_bys.orders"`
	IsOperator bool        `sql:"is_operator"`
	// OrderType is always empty or ORDER_MODIFIER.
	OrderType string `sql:"order_bys.type,ORDER_MODIFIER"`
}

// Name returns the function's bare name in lower case.
func (c *Call) Name() string { return strings.ToLower(c.Path.Name()) }

// Argument is one argument of a call. It has a Name if it is written name := value.
type Argument struct {
	node
	Name string `sql:"name"`
	Expr Expr   `sql:"expression"`
}

// Window is a call with OVER. A named window is written out in each call that uses it.
type Window struct {
	node
	ExprBase
	Path        Path        `sql:"qualified_name.path"`
	Args        []*Argument `sql:"arguments"`
	Distinct    bool        `sql:"distinct"`
	Filter      Expr        `sql:"filter_expr"`
	ArgOrder    []*Order    `sql:"arg_orders"`
	PartitionBy []Expr      `sql:"partitions"`
	OrderBy     []*Order    `sql:"orders"`
	// Start and End are the frame's bounds, such as UNBOUNDED_PRECEDING and CURRENT_ROW_RANGE.
	Start     string `sql:"start,UNBOUNDED_PRECEDING"`
	End       string `sql:"end,CURRENT_ROW_RANGE"`
	StartExpr Expr   `sql:"start_expr"`
	EndExpr   Expr   `sql:"end_expr"`
}

// Name returns the function's bare name in lower case.
func (w *Window) Name() string { return strings.ToLower(w.Path.Name()) }

// Comparison is Left Op Right.
type Comparison struct {
	node
	ExprBase
	Left  Expr `sql:"left"`
	Right Expr `sql:"right"`
}

// Conjunction is an AND or an OR.
type Conjunction struct {
	node
	ExprBase
	Operands []Expr `sql:"children"`
}

// Operator is NOT, IS NULL, IN with a list, COALESCE, a subscript or their like, as Op tells.
type Operator struct {
	node
	ExprBase
	Operands []Expr `sql:"children"`
}

// Between is Input BETWEEN Lower AND Upper.
type Between struct {
	node
	ExprBase
	Input Expr `sql:"input"`
	Lower Expr `sql:"lower"`
	Upper Expr `sql:"upper"`
}

// Case is a CASE. One with no ELSE has a NULL there.
type Case struct {
	node
	ExprBase
	Whens []*When `sql:"case_checks"`
	Else  Expr    `sql:"else_expr"`
}

// When is one branch of a Case.
type When struct {
	node
	If   Expr `sql:"when_expr"`
	Then Expr `sql:"then_expr"`
}

// Cast is a CAST or a TRY_CAST. Type is a *TypeName.
type Cast struct {
	node
	ExprBase
	Expr Expr `sql:"child"`
	Type Expr `sql:"type_expr"`
	Try  bool `sql:"try_cast"`
}

// TypeName is a type, with the parameters of one such as DECIMAL(9, 2).
type TypeName struct {
	node
	ExprBase
	Name       string `sql:"type_name"`
	Path       Path   `sql:"qualified_name.path"`
	Parameters []Expr `sql:"children"`
}

// Collate is Expr COLLATE Collation.
type Collate struct {
	node
	ExprBase
	Expr      Expr   `sql:"child"`
	Collation string `sql:"collation"`
}

// Lambda is a lambda, or the JSON operator ->, which only binding tells apart.
type Lambda struct {
	node
	ExprBase
	Parameters Expr `sql:"lhs"`
	Body       Expr `sql:"expr"`
}

// Subquery is a query in an expression.
type Subquery struct {
	node
	ExprBase
	// Kind is SCALAR, EXISTS or ANY. Operand IN (query) is ANY with COMPARE_EQUAL.
	Kind       string          `sql:"subquery_type,SCALAR"`
	Query      Query           `sql:"subquery.node"`
	Operand    Expr            `sql:"child"`
	Comparison string          `sql:"comparison_type,INVALID"`
	Parameters json.RawMessage `sql:"subquery.named_param_map"`
}

// Conjuncts splits a condition at its ANDs. A nil condition has none.
func Conjuncts(condition Expr) []Expr {
	and, ok := condition.(*Conjunction)
	switch {
	case condition == nil:
		return nil
	case !ok || and.Op != "CONJUNCTION_AND":
		return []Expr{condition}
	}
	var all []Expr
	for _, operand := range and.Operands {
		all = append(all, Conjuncts(operand)...)
	}
	return all
}
