package sql

import (
	"slices"

	"scaup/internal/sql/sqltext"
)

// Traits is what a query's text, and that of the views and macros that it may name, says about running it.
// Any word may be such a name, so it errs towards running a query once.
type Traits struct {
	// SideEffects is set if it changes something, so that it must run once and to its end.
	SideEffects bool
	// Volatile is set if a second run on the same data may give other rows.
	Volatile bool
	// ReadsClock is set if it may ask for the date or the time.
	ReadsClock bool
	// Blocking is set if it may join, sort or group before it gives its first row.
	Blocking bool
}

var (
	// EffectFunctions change something when they are called.
	EffectFunctions = []string{"nextval", "setval", "setseed", "write_log", "json_execute_serialized_sql", "dbgen", "dsdgen",
		"checkpoint", "force_checkpoint"}
	// VolatileFunctions may give another value each time.
	VolatileFunctions = []string{"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "currval", "sleep_ms", "pg_sleep",
		"query_table", "current_query", "current_query_id", "current_transaction_id"}
	clockFunctions = []string{"now", "today", "get_current_timestamp", "get_current_time", "transaction_timestamp", "age", "ago",
		"current_localtime", "current_localtimestamp"}
	clockWords    = []string{"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"}
	blockingWords = []string{"GROUP", "ORDER", "JOIN", "OVER", "DISTINCT", "UNION", "EXCEPT", "INTERSECT", "RECURSIVE",
		"PIVOT", "SUMMARIZE", "VALUES"}
)

// Traits follows the views and macros in defined, which may be nil. moreEffects names further functions with side effects.
func (s *Statement) Traits(defined Definitions, moreEffects []string) Traits {
	var traits Traits
	visited := map[*Statement]bool{}
	for pending := []*Statement{s}; len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		traits.SideEffects = traits.SideEffects || part.HasSideEffects() || part.calls(moreEffects)
		traits.Volatile = traits.Volatile || part.calls(VolatileFunctions) || part.samples()
		traits.ReadsClock = traits.ReadsClock || part.calls(clockFunctions) || part.Has(clockWords...)
		for i, t := range part.Tokens() {
			traits.Blocking = traits.Blocking || t.Is(blockingWords...) || i > 0 && t.Is("SELECT")
			if defined == nil || !isName(t) && t.Kind != sqltext.String {
				continue
			}
			name := t.Name() + t.Value() // FROM 'v' reads the view v.
			for _, body := range slices.Concat(defined.Views(name), defined.Macros(name)) {
				if !visited[body] {
					visited[body], pending = true, append(pending, body)
				}
			}
		}
	}
	return traits
}

// HasSideEffects reports whether a query's own text may change something. What query() runs is not known.
func (s *Statement) HasSideEffects() bool {
	return s.holdsWrite() || s.calls(EffectFunctions) || s.calls([]string{"query"})
}

// holdsWrite finds the statement in WITH x AS (DELETE FROM t RETURNING *) FROM x, or after a WITH.
func (s *Statement) holdsWrite() bool {
	for i, t := range s.Tokens() {
		if i > 0 && s.tokens[i-1].Is("(", ")") && t.Is(writeVerbs...) {
			return true
		}
	}
	return false
}

func (s *Statement) calls(functions []string) bool {
	for i, t := range s.Tokens() {
		if i > 0 && t.Is("(") && slices.Contains(functions, Fold(s.tokens[i-1].Name())) {
			return true
		}
	}
	return false
}

func (s *Statement) samples() bool {
	for i, t := range s.Tokens() {
		if t.Is("TABLESAMPLE") || t.Is("SAMPLE") && s.Token(i-1).Is("USING") {
			return true
		}
	}
	return false
}
