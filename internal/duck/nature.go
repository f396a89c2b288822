package duck

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
)

// nature is what a query's text, and that of the views and macros it names, says about running it twice.
// It is read from tokens, which costs microseconds and errs towards running once.
type nature struct {
	// effects: it changes something, so it must run once and to its end.
	effects bool
	// repeatable: on the same data a second run gives the same rows.
	repeatable bool
	// plain: it only scans and filters, so no work comes before its first row.
	plain bool
}

var (
	effectFunctions = []string{"nextval", "setval", "setseed", "write_log", "query", "json_execute_serialized_sql",
		"dbgen", "dsdgen", "checkpoint", "force_checkpoint"}
	randomFunctions = []string{"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "currval", "sleep_ms", "pg_sleep",
		"query_table", "current_query", "current_query_id", "current_transaction_id"}
	blockingWords = []string{"GROUP", "ORDER", "JOIN", "OVER", "DISTINCT", "UNION", "EXCEPT", "INTERSECT", "RECURSIVE",
		"PIVOT", "SUMMARIZE", "VALUES"}
)

func (db *DB) natureOf(ctx context.Context, sql string) (nature, error) {
	tokens := sqltext.Tokens(sql)
	// The catalog cannot be read in an aborted transaction, which ROLLBACK must still be able to end.
	if len(tokens) > 0 && tokens[0].Is("ROLLBACK", "ABORT", "COMMIT", "END", "CREATE", "DROP", "SET", "USE") {
		return nature{effects: true}, nil
	}
	defined, err := db.loadDefinitions(ctx)
	if err != nil {
		return nature{}, err
	}
	n := nature{repeatable: true, plain: true}
	visited := map[string]bool{}
	for pending := [][]sqltext.Token{tokens}; len(pending) > 0; pending = pending[1:] {
		tokens := pending[0]
		n.effects = n.effects || hasEffects(tokens) || callsAny(tokens, db.hooks.functions)
		n.repeatable = n.repeatable && !callsAny(tokens, randomFunctions) && !samples(tokens)
		for i, t := range tokens {
			n.plain = n.plain && !t.Is(blockingWords...) && (i == 0 || !t.Is("SELECT"))
			if name := strings.ToLower(t.Name()); name != "" && !visited[name] {
				visited[name] = true
				for _, body := range defined.bodies(name) {
					pending = append(pending, sqltext.Tokens(body))
				}
			}
		}
	}
	return n, nil
}

func hasEffects(tokens []sqltext.Token) bool {
	for i, t := range tokens {
		// A CTE may hold a statement: WITH x AS (DELETE FROM t RETURNING *) FROM x.
		if i > 0 && tokens[i-1].Is("(", ")") && t.Is("INSERT", "UPDATE", "DELETE", "MERGE", "COPY", "TRUNCATE") {
			return true
		}
	}
	return callsAny(tokens, effectFunctions)
}

func callsAny(tokens []sqltext.Token, functions []string) bool {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Is("(") && slices.Contains(functions, strings.ToLower(tokens[i-1].Name())) {
			return true
		}
	}
	return false
}

func samples(tokens []sqltext.Token) bool {
	for i, t := range tokens {
		if t.Is("TABLESAMPLE") || i > 0 && t.Is("SAMPLE") && tokens[i-1].Is("USING") {
			return true
		}
	}
	return false
}
