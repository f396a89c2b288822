package duck

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/text/suggest"
)

// Error is a statement's failure as DuckDB reports it.
type Error struct {
	// Kind is DuckDB's class of error, such as Binder.
	Kind string
	// Message holds DuckDB's suggestion too, where it has one.
	Message string
	// SQL is the text that ran, and Position a byte offset in it, or -1.
	SQL      string
	Position int
}

func (e *Error) Error() string {
	if e.Kind == "" {
		return e.Message
	}
	return e.Kind + " Error: " + e.Message
}

// parseError reads the JSON that errors_as_json gives, and plain text from before it was set.
func parseError(text, sql string) *Error {
	failure := &Error{Message: text, SQL: sql, Position: -1}
	var report struct {
		Kind     string `json:"exception_type"`
		Message  string `json:"exception_message"`
		Position string `json:"position"`
	}
	// Some paths put a prefix before the JSON.
	if start := strings.Index(text, `{"`); start < 0 || json.Unmarshal([]byte(text[start:]), &report) != nil || report.Kind == "" {
		return failure
	}
	failure.Kind, failure.Message = report.Kind, withoutSystemGuess(strings.TrimSpace(report.Message))
	if position, err := strconv.Atoi(report.Position); err == nil && position >= 0 && position <= len(sql) {
		failure.Position = position
	}
	return failure
}

// Invalidated reports whether DuckDB has given up on a database, as it does when a checkpoint fails.
func (e *Error) Invalidated() bool { return strings.Contains(e.Message, "has been invalidated") }

var systemPrefixes = []string{"pg_", "sqlite_", "duckdb_", "pragma_", "information_schema.", "system."}

// withoutSystemGuess drops the system view that DuckDB offers for a missing table, however unlike the two names are.
func withoutSystemGuess(message string) string {
	problem, guess, _ := strings.Cut(message, "\nDid you mean \"")
	rest, aboutTable := strings.CutPrefix(problem, "Table with name ")
	name, _, _ := strings.Cut(rest, " does not exist")
	guess, _, _ = strings.Cut(guess, `"`)
	isSystems := slices.ContainsFunc(systemPrefixes, func(prefix string) bool { return strings.HasPrefix(guess, prefix) })
	if aboutTable && isSystems && suggest.Hint(name, strings.Split(guess, ".")) == "" {
		return problem
	}
	return message
}
