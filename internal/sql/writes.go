package sql

import (
	"slices"

	"scaup/internal/sql/sqltext"
)

// Writes is what a statement creates, changes or drops, if it succeeds.
type Writes struct {
	// Relations are tables and views. Schemas are the schemas and databases that go away or get another name.
	Relations, Macros, Schemas []Path
	Variables, Files           []string
	// Settings are in lower case. USE writes search_path.
	Settings []string
	// IfAbsent is set for CREATE ... IF NOT EXISTS, which leaves alone what is there.
	IfAbsent bool
	// Unknown is set if it may write anything, as EXECUTE and IMPORT DATABASE may.
	Unknown bool
}

var (
	writeVerbs = []string{"INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "COPY"}
	// quietVerbs begin statements that change no rows that a query could have read.
	quietVerbs = []string{"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "ATTACH", "CHECKPOINT", "FORCE", "COMMENT",
		"INSTALL", "LOAD", "PREPARE", "DEALLOCATE", "EXPORT", "ANALYZE", "ANALYSE", "VACUUM"}
	// generators are the functions that make tables.
	generators = []string{"dbgen", "dsdgen", "import_database", "copy_database", "json_execute_serialized_sql"}
)

// Writes takes the text for one statement. See Split.
func (s *Statement) Writes() Writes {
	switch {
	case len(s.Tokens()) == 0, s.Begins(quietVerbs...):
		return Writes{}
	case s.Begins("EXPLAIN"):
		return s.explainedWrites()
	case s.Begins("CREATE", "DROP", "ALTER"):
		return s.definitionWrites()
	case s.Begins("SET", "RESET"), s.Begins("PRAGMA") && s.Token(2).Is("="):
		return s.settingWrites()
	case s.Begins("USE"):
		return Writes{Settings: []string{"search_path"}}
	case s.Begins("DETACH"):
		return Writes{Schemas: []Path{{s.Token(s.past(1, "DATABASE", "IF", "EXISTS")).Name()}}}
	case s.Begins("COPY") && s.Token(1).Is("FROM"):
		return Writes{Unknown: true}
	case s.IsQuery(), s.Begins(writeVerbs...), s.Begins("CALL", "PRAGMA"):
		return s.rowWrites()
	default:
		return Writes{Unknown: true}
	}
}

// past returns the index of the first token from i on that is none of words.
func (s *Statement) past(i int, words ...string) int {
	for s.Token(i).Is(words...) {
		i++
	}
	return i
}

// explainedWrites is empty unless ANALYZE has the statement run.
func (s *Statement) explainedWrites() Writes {
	first := s.past(1, "ANALYZE", "ANALYSE")
	if s.Token(first).Is("(") && !s.Token(first+1).Is(queryVerbs...) {
		first = s.skip(first)
	}
	if first >= len(s.tokens) || !sqltext.Has(s.tokens[:first], "ANALYZE", "ANALYSE") {
		return Writes{}
	}
	return Analyze(s.Text[s.tokens[first].Start:]).Writes()
}

func (s *Statement) rowWrites() Writes {
	w := Writes{Unknown: s.calls(generators)}
	if !s.Has(writeVerbs...) {
		return w
	}
	for _, ref := range s.Scope().Refs {
		if ref.Target {
			w.Relations = append(w.Relations, ref.Path)
		}
	}
	for i, t := range s.tokens {
		if file := s.Token(i + 1); t.Is("TO") && file.Kind == sqltext.String && s.Has("COPY") {
			w.Files = append(w.Files, file.Value())
		}
	}
	return w
}

// Definition is the head of a CREATE, DROP or ALTER statement.
type Definition struct {
	// Kind is the word for what is defined, in lower case, such as table, view or macro.
	Kind        string
	Path        Path
	Temporary   bool
	IfNotExists bool

	// last is the index of the last token of Path.
	last int
}

// Definition returns the zero value for any other statement.
func (s *Statement) Definition() Definition {
	if !s.Begins("CREATE", "DROP", "ALTER") {
		return Definition{}
	}
	at := s.past(1, "OR", "REPLACE", "LOCAL", "GLOBAL", "TEMP", "TEMPORARY", "UNLOGGED", "PERSISTENT", "UNIQUE", "RECURSIVE", "SECURE", "MATERIALIZED")
	d := Definition{Kind: Fold(s.Token(at).Text), Temporary: sqltext.Has(s.tokens[:at], "TEMP", "TEMPORARY")}
	if d.Kind == "function" {
		d.Kind = "macro"
	}
	if at++; d.Kind == "macro" {
		at = s.past(at, "TABLE")
	}
	d.IfNotExists = s.Token(at).Is("IF") && s.Token(at+1).Is("NOT")
	at = s.past(at, "IF", "NOT", "EXISTS")
	if d.Path, d.last = s.pathAt(at); s.Token(at).Kind == sqltext.String {
		d.Path = Path{s.Token(at).Value()}
	}
	return d
}

// CreatesView reports whether the statement is a CREATE VIEW.
func (s *Statement) CreatesView() bool { return s.Begins("CREATE") && s.Definition().Kind == "view" }

// AfterAs cuts the body from a CREATE VIEW, a CREATE TABLE AS or a PREPARE.
func (s *Statement) AfterAs() string {
	if i := slices.IndexFunc(s.Tokens(), func(t sqltext.Token) bool { return t.Is("AS") }); i >= 0 {
		return s.Text[s.tokens[i].End:]
	}
	return s.Text
}

// GeneratedColumns returns the expressions of those in a CREATE TABLE statement, as DuckDB writes one.
func (s *Statement) GeneratedColumns() []string {
	var expressions []string
	for i, t := range s.Tokens() {
		if t.Is("(") && s.Token(i-1).Is("AS") && s.Token(i-2).Is("ALWAYS") {
			expressions = append(expressions, s.span(i, s.Closer(i)))
		}
	}
	return expressions
}

func (s *Statement) definitionWrites() Writes {
	d := s.Definition()
	// A new temporary table may take the place of another, so it counts even with IF NOT EXISTS.
	w := Writes{IfAbsent: d.IfNotExists && !d.Temporary}
	names := []Path{d.Path}
	if next := d.last + 1; s.Token(next).Is("RENAME") && s.Token(next+1).Is("TO") {
		names = append(names, Path{s.Token(next + 2).Name()})
	} else if s.Token(next).Is(",") {
		w.Unknown = true
	}
	switch d.Kind {
	case "table", "view":
		w.Relations = names
	case "macro":
		w.Macros = names
	case "schema", "database":
		if !s.Begins("CREATE") || s.Token(1).Is("OR") {
			w.Schemas = names
		}
	case "index", "sequence", "type", "secret", "trigger":
		w.Unknown = s.Has("CASCADE")
	default:
		w.Unknown = true
	}
	// CREATE TABLE t AS WITH gone AS (DELETE FROM u RETURNING *) FROM gone
	w.Unknown = w.Unknown || d.Kind == "table" && s.holdsWrite()
	return w
}

func (s *Statement) settingWrites() Writes {
	if s.Token(1).Is("VARIABLE") {
		return Writes{Variables: []string{s.Token(2).Name()}}
	}
	name := Fold(s.Token(s.past(1, "GLOBAL", "SESSION", "LOCAL")).Name())
	switch name {
	case "time":
		name = "timezone"
	case "schema":
		name = "search_path"
	}
	return Writes{Settings: []string{name}}
}
