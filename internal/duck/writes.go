package duck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"scaup/internal/sql/sqltext"
)

// maxWrittenNames bounds the log. Past it, everything counts as written.
const maxWrittenNames = 10_000

// sharedSettings can alter the rows of a query that does not name them.
var sharedSettings = []string{"timezone", "zone", "calendar", "schema", "search_path"}

// writeLog tells when each table, view, macro and variable was last written. It goes by bare names in
// the text of statements, so it errs towards reporting a change.
type writeLog struct {
	byName     map[string]time.Time
	everything time.Time
}

// note takes the tokens of statements that are not plain queries.
func (w *writeLog) note(tokens []sqltext.Token) {
	for len(tokens) > 0 {
		statement := until(tokens, ";")
		tokens = tokens[min(len(statement)+1, len(tokens)):]
		switch {
		case len(statement) == 0:
		case statement[0].Is("BEGIN", "START", "COMMIT", "END", "ATTACH", "CHECKPOINT", "COMMENT", "INSTALL", "LOAD",
			"PREPARE", "DEALLOCATE", "EXPORT", "ANALYZE", "VACUUM"):
		case statement[0].Is("COPY") && sqltext.Has(statement, "TO"):
			// The file's own time tells.
		case statement[0].Is("CREATE", "INSERT", "COPY"):
			w.noteNames(until(statement[1:], "AS", "(", "SELECT", "FROM", "VALUES"))
		case statement[0].Is("UPDATE", "DELETE", "MERGE", "TRUNCATE", "DROP", "ALTER", "SET", "RESET"):
			w.noteNames(until(statement[1:], "SET", "WHERE", "USING", "="))
		case statement[0].Is("EXPLAIN", "WITH", "SELECT", "FROM", "CALL", "PRAGMA"):
			if hasEffects(statement) || sqltext.Has(statement, "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE") {
				w.everything = time.Now()
			}
		default:
			w.everything = time.Now()
		}
	}
}

func until(tokens []sqltext.Token, ends ...string) []sqltext.Token {
	if i := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is(ends...) }); i >= 0 {
		return tokens[:i]
	}
	return tokens
}

func (w *writeLog) noteNames(tokens []sqltext.Token) {
	now := time.Now()
	if len(w.byName) > maxWrittenNames {
		w.byName, w.everything = nil, now
	}
	if w.byName == nil {
		w.byName = map[string]time.Time{}
	}
	for i, t := range tokens {
		qualifies := i+1 < len(tokens) && tokens[i+1].Is(".")
		if !qualifies && !t.Is("OR", "REPLACE", "TABLE", "VIEW", "INTO", "FROM", "IF", "NOT", "EXISTS", "TO", "BY") {
			w.byName[tokenKey(t)] = now
		}
	}
	delete(w.byName, "")
}

// tokenKey is the name in t. A string counts, as in getvariable('region').
func tokenKey(t sqltext.Token) string {
	if t.Kind == sqltext.String {
		return strings.ToLower(strings.Trim(t.Text, "'"))
	}
	return strings.ToLower(t.Name())
}

// lastWrite is when something that query reads, itself or through views and macros, was last written.
func (db *DB) lastWrite(ctx context.Context, query string) (time.Time, error) {
	defined, err := db.loadDefinitions(ctx)
	if err != nil {
		return time.Time{}, err
	}
	times := []time.Time{db.writes.everything}
	for _, setting := range sharedSettings {
		times = append(times, db.writes.byName[setting])
	}
	visited := map[string]bool{}
	for pending := []string{query}; len(pending) > 0; pending = pending[1:] {
		for _, t := range sqltext.Tokens(pending[0]) {
			name := tokenKey(t)
			if visited[name] {
				continue
			}
			visited[name] = true
			times = append(times, db.writes.byName[name])
			pending = append(pending, defined.bodies(name)...)
			if t.Kind == sqltext.String || t.Kind == sqltext.Quoted {
				times = append(times, fileTimes(strings.Trim(t.Text, `'"`))...)
			}
		}
	}
	return slices.MaxFunc(times, time.Time.Compare), nil
}

// fileTimes tells when the local files that text may name were written.
func fileTimes(text string) []time.Time {
	if filepath.Ext(text) == "" {
		return nil
	}
	var times []time.Time
	paths, _ := filepath.Glob(text) // Text that is no pattern names no file.
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().Before(time.Now()) {
			times = append(times, info.ModTime())
		}
	}
	return times
}
