package sql

import (
	"reflect"
	"slices"
	"strings"
)

// Children returns the nodes directly below n, unknown ones included.
func Children(n Node) []Node {
	if _, opaque := n.(*Unknown); opaque || n == nil {
		return nil
	}
	var children []Node
	v := reflect.ValueOf(n)
	for _, f := range layoutOf(v.Type()).fields {
		if f.holdsNodes {
			children = appendNodes(children, v.Elem().FieldByIndex(f.index))
		}
	}
	for _, unknown := range n.base().unknown {
		children = append(children, unknown)
	}
	return children
}

func appendNodes(nodes []Node, v reflect.Value) []Node {
	switch {
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			nodes = appendNodes(nodes, v.Index(i))
		}
	case !v.IsNil():
		nodes = append(nodes, v.Interface().(Node))
	}
	return nodes
}

// Walk calls visit for n, which may be nil, and for each node below it, parents first.
// It skips the children of a node for which visit returns false.
func Walk(n Node, visit func(Node) bool) {
	if n != nil && visit(n) {
		for _, child := range Children(n) {
			Walk(child, visit)
		}
	}
}

// All returns the nodes of type T at and below n, at any depth.
func All[T Node](n Node) []T { return collect[T](n, true) }

// Own is All for one query block: it enters no CTE and no subquery below n.
func Own[T Node](n Node) []T { return collect[T](n, false) }

func collect[T Node](root Node, deep bool) []T {
	var found []T
	Walk(root, func(n Node) bool {
		if match, ok := n.(T); ok {
			found = append(found, match)
		}
		_, isQuery := n.(Query)
		return deep || !isQuery || n == root
	})
	return found
}

// Block is one SELECT of a tree, with what surrounds it.
type Block struct {
	*Select
	// Outer is the nearest SELECT that holds this one, or nil.
	Outer *Block
	// InExpr is set below a subquery in an expression, whose names may be those of Outer's tables.
	InExpr bool
	// withs are the WITH clauses that the block can see, outermost first, less its own.
	withs [][]*CTE
}

// Blocks returns every SELECT of a tree, each before those that it holds.
func Blocks(root Query) []*Block {
	var blocks []*Block
	walkScoped(root, Block{}, func(n Node, around *Block) {
		if s, ok := n.(*Select); ok {
			block := *around
			block.Select = s
			blocks = append(blocks, &block)
			around.Outer = &block
		}
	})
	return blocks
}

// walkScoped visits each node with what surrounds it. What visit changes there holds for the node's children.
func walkScoped(n Node, around Block, visit func(Node, *Block)) {
	visit(n, &around)
	if _, ok := n.(*Subquery); ok {
		around.InExpr = true
	}
	var ctes []*CTE
	if q, ok := n.(Query); ok {
		ctes = q.Common().CTEs
	}
	for _, child := range Children(n) {
		visible, inner := ctes, around
		if cte, ok := child.(*CTE); ok {
			// A CTE sees those before it, and a recursive one sees itself.
			last := slices.Index(ctes, cte)
			if _, recursive := cte.Query.(*Recursive); recursive {
				last++
			}
			visible = ctes[:last]
		}
		if len(visible) > 0 {
			inner.withs = append(slices.Clip(around.withs), visible)
		}
		walkScoped(child, inner, visit)
	}
}

// CTE returns the CTE that a table of this block names, or nil if it names something in the catalog.
func (b *Block) CTE(t *Table) *CTE {
	if len(t.Path) != 1 {
		return nil
	}
	withs := b.withs
	if b.Select != nil {
		withs = append(slices.Clip(withs), b.CTEs)
	}
	for _, ctes := range slices.Backward(withs) {
		for _, cte := range ctes {
			if SameName(cte.Name, t.Path[0]) {
				return cte
			}
		}
	}
	return nil
}

// Standalone puts the WITH clauses that the block can see, its own too, around a query that is written
// in the block's terms, such as a probe of its FROM. The query then runs by itself, unless it is correlated.
func (b *Block) Standalone(query Query) Query {
	for _, ctes := range slices.Backward(append(slices.Clip(b.withs), b.CTEs)) {
		if len(ctes) > 0 && !slices.Equal(ctes, query.Common().CTEs) {
			outer := SelectAll(&Derived{Query: query})
			outer.CTEs = ctes
			query = outer
		}
	}
	return query
}

// Leaves returns the sides of a FROM clause that are no joins, from left to right.
func Leaves(from From) []From {
	switch f := from.(type) {
	case nil, *NoTable:
		return nil
	case *Join:
		return append(Leaves(f.Left), Leaves(f.Right)...)
	default:
		return []From{from}
	}
}

// Qualifier returns the name by which a query's expressions know from: its alias, or else its own name.
func Qualifier(from From) string {
	if t, ok := from.(*Table); ok && t.Alias == "" {
		return t.Path.Name()
	}
	return from.As()
}

// SameName compares names as DuckDB does: A is a, but É is not é.
func SameName(a, b string) bool { return len(a) == len(b) && Fold(a) == Fold(b) }

// Fold returns the form in which names that DuckDB takes for the same are equal.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}
