package duck

import (
	"encoding/json"
	"strconv"
	"strings"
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
	failure.Kind, failure.Message = report.Kind, strings.TrimSpace(report.Message)
	if position, err := strconv.Atoi(report.Position); err == nil && position >= 0 && position <= len(sql) {
		failure.Position = position
	}
	return failure
}
