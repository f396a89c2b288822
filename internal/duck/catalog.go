package duck

import (
	"context"

	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// The catalog's types, under the names by which DB's callers know them.
type (
	Relation       = catalog.Relation
	RelationColumn = catalog.Column
	View           = catalog.View
)

// Relations lists the tables and views of every attached database, in order of name. Callers do not modify it.
func (db *DB) Relations(ctx context.Context) ([]Relation, error) {
	if err := db.enter(ctx, ""); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.catalog.Relations(ctx)
}

// Quote spells a name for people and models: quoted only where SQL needs it.
func (db *DB) Quote(ctx context.Context, name string) string {
	if db.enter(ctx, "") != nil {
		return sqltext.Ident(name)
	}
	defer db.mu.Unlock()
	return db.catalog.Quote(ctx, name)
}

// ShadowingRelation returns the full name of the relation that hides a stored result of that name, or "".
// A temporary table can, and so can one that is found through USE.
func (db *DB) ShadowingRelation(ctx context.Context, name string) (string, error) {
	if err := db.enter(ctx, ""); err != nil {
		return "", err
	}
	defer db.mu.Unlock()
	return db.catalog.ShadowingRelation(ctx, name)
}

// Reads tells what a statement reads, through the views and macros as they are defined now.
func (db *DB) Reads(ctx context.Context, s *sql.Statement) (sql.Reads, error) {
	if err := db.enter(ctx, ""); err != nil {
		return sql.Reads{}, err
	}
	defer db.mu.Unlock()
	return db.reads(ctx, s)
}

func (db *DB) reads(ctx context.Context, s *sql.Statement) (sql.Reads, error) {
	defined, err := db.catalog.Definitions(ctx)
	return s.Reads(defined), err
}

func (db *DB) traits(ctx context.Context, s *sql.Statement) (sql.Traits, error) {
	// The catalog cannot be read in an aborted transaction, which ROLLBACK must still be able to end.
	if s.Begins("ROLLBACK", "ABORT", "COMMIT", "END", "CREATE", "DROP", "SET", "USE") {
		return sql.Traits{SideEffects: true}, nil
	}
	defined, err := db.catalog.Definitions(ctx)
	return s.Traits(defined, db.functions), err
}
