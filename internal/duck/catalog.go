package duck

import (
	"context"
	"fmt"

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
	if err := db.enter(ctx, nil); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.catalog.Relations(ctx)
}

// Quote spells a name for people and models: quoted only where SQL needs it.
func (db *DB) Quote(ctx context.Context, name string) string {
	if db.enter(ctx, nil) != nil {
		return sqltext.Ident(name)
	}
	defer db.mu.Unlock()
	return db.catalog.Quote(ctx, name)
}

// ShadowWarning tells that a temporary table, or one found through USE, hides the stored result of that name. It is "" if none does.
func (db *DB) ShadowWarning(ctx context.Context, name string) (string, error) {
	if err := db.enter(ctx, nil); err != nil {
		return "", err
	}
	other, err := db.catalog.ShadowingRelation(ctx, name)
	if db.mu.Unlock(); other == "" {
		return "", err
	}
	return fmt.Sprintf("The name %s still means %s. Read this result as %s.main.%[1]s, or store it under another name.",
		db.Quote(ctx, name), other, OwnDatabase), err
}

// Reads tells what a statement reads, through the views and macros as they are defined now.
func (db *DB) Reads(ctx context.Context, s *sql.Statement) (sql.Reads, error) {
	if err := db.enter(ctx, nil); err != nil {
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
