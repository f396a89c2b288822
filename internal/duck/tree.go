package duck

import (
	"context"
	"errors"

	"scaup/internal/sql"
)

// ParseTree returns the tree of one query, and runs nothing. For any other statement it fails with sql.ErrNotOneQuery.
func (db *DB) ParseTree(ctx context.Context, query string) (sql.Query, error) {
	if err := db.enter(ctx, nil); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.parseTree(ctx, sql.Analyze(query))
}

func (db *DB) parseTree(ctx context.Context, query *sql.Statement) (sql.Query, error) {
	tree, err := inlineIfPivot(query).Parse(func(text string) (string, error) {
		serialized, err := db.query(ctx, "SELECT system.main.json_serialize_sql(?::VARCHAR)", text)
		if err != nil {
			return "", err
		}
		return serialized.Cells[0][0].Text, nil
	})
	if syntax, ok := errors.AsType[*sql.SyntaxError](err); ok {
		return nil, &Error{Kind: "Parser", Message: syntax.Message, SQL: query.Text, Position: -1}
	}
	return tree, err
}

// FormatTree turns a query, a FROM clause or an expression back into SQL, as sql.Format does.
func (db *DB) FormatTree(ctx context.Context, n sql.Node) (string, error) {
	return sql.Format(n, func(serialized string) (string, error) {
		text, err := db.Query(ctx, "SELECT system.main.json_deserialize_sql(?::JSON)", serialized)
		if err != nil {
			return "", err
		}
		return text.Cells[0][0].Text, nil
	})
}
