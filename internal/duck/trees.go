package duck

import "context"

// maxParsedBytes bounds the SQL whose trees, some hundred times larger, are kept.
const maxParsedBytes = 128 << 10

// treeCache holds parse trees by their SQL, because each answer is traced through the same earlier queries.
// The guard does not use it: it must see what the parser makes of a query now.
type treeCache struct {
	trees map[string]node
	bytes int
}

// ParseTree returns DuckDB's parse tree of one query, as json_serialize_sql gives its node. It runs nothing.
// Callers do not modify the tree.
func (db *DB) ParseTree(ctx context.Context, query string) (map[string]any, error) {
	if err := db.enter(ctx, ""); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	if tree, ok := db.trees.trees[query]; ok {
		return tree, nil
	}
	tree, err := db.parseTree(ctx, query)
	if err != nil {
		return nil, err
	}
	if db.trees.trees == nil || db.trees.bytes+len(query) > maxParsedBytes {
		db.trees = treeCache{trees: map[string]node{}}
	}
	db.trees.trees[query] = tree
	db.trees.bytes += len(query)
	return tree, nil
}
