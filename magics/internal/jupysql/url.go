package jupysql

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// IsDuckDB reports whether a connection string stands for the notebook's own database.
func IsDuckDB(url string) bool { return strings.HasPrefix(url, "duckdb://") }

// Attach returns the statements that stand for a DuckDB connection string. One in memory needs none.
func Attach(url, alias string) []string {
	path := strings.TrimPrefix(strings.TrimPrefix(url, "duckdb://"), "/")
	if path == "" || path == ":memory:" {
		return nil
	}
	name := sqltext.Ident(cmp.Or(alias, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
	return []string{
		fmt.Sprintf("ATTACH IF NOT EXISTS %s AS %s", sqltext.Literal(path), name),
		"SET search_path = " + sqltext.Literal(name+".main,"+duck.OwnDatabase+".main"),
	}
}

// Engine returns what %connect takes for any other connection string. The name is the alias, or else the kind of database.
func Engine(url, alias string) (name, address string) {
	kind, _, found := strings.Cut(url, "://")
	if kind, _, _ = strings.Cut(kind, "+"); !found {
		kind = "db"
	}
	// SQLAlchemy makes a SQLite file that is missing.
	if path, isFile := strings.CutPrefix(url, "sqlite:///"); isFile && path != "" && !strings.ContainsAny(path, "?:") {
		url += "?mode=rwc"
	}
	return regexp.MustCompile(`\W`).ReplaceAllString(cmp.Or(alias, kind), "_"), url
}
