package sql

import (
	"path"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
)

// Definitions gives the queries behind a bare name in any case. There may be several, in different schemas.
type Definitions interface {
	Views(name string) []*Statement
	Macros(name string) []*Statement
}

// Reads is what a statement reads, itself or through any number of views and macros. Each item is listed once.
type Reads struct {
	// Tables holds every name that is neither a CTE nor a known view, whether or not it exists.
	Tables, Views, Macros []Path
	// Functions are the bare names, in lower case, of all that may be called, macros included.
	Functions []string
	Variables []string
	// Files are paths, patterns and URLs, as they are written.
	Files []string
	// Dynamic is set if it also reads what only running it would tell, as query(getvariable('q')) does.
	Dynamic bool
}

// Reads follows the views and macros in defined, which may be nil. The table that a statement writes does not count,
// unless the statement also names it as a source.
func (s *Statement) Reads(defined Definitions) Reads {
	r := &readsFinder{defined: defined, seen: map[string]bool{}, pending: []*Statement{s}}
	for ; len(r.pending) > 0; r.pending = r.pending[1:] {
		r.scan(r.pending[0])
	}
	return r.Reads
}

type readsFinder struct {
	Reads
	defined Definitions
	seen    map[string]bool
	pending []*Statement
}

// isNew reports whether this is the first time for an item of a kind.
func (r *readsFinder) isNew(kind, item string) bool {
	key := kind + " " + item
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

func (r *readsFinder) scan(s *Statement) {
	for _, ref := range s.Scope().Refs {
		switch {
		case ref.Target, ref.IsCTE:
		case ref.Kind == FunctionRef:
			r.tableFunction(s, ref)
		case ref.Kind != SubqueryRef:
			r.relation(ref.Path)
		}
	}
	for i, t := range s.Tokens() {
		if t.Kind == sqltext.Variable {
			r.variable(t.Name())
		} else if isName(t) && s.Token(i+1).Is("(") {
			r.call(s, i)
		}
	}
}

// fileEndings are those by which DuckDB takes a dotted name for a file.
var fileEndings = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".txt", ".feather", ".gz", ".zst", ".db", ".duckdb", ".arrow", ".avro"}

func (r *readsFinder) relation(name Path) {
	whole := name.String()
	isFile := strings.ContainsAny(whole, `/\`) || slices.Contains(fileEndings, Fold(path.Ext(whole)))
	if isFile && !r.isView(name) {
		r.file(whole)
		return
	}
	if !r.isNew("relation", Fold(whole)) {
		return
	}
	if !r.isView(name) {
		r.Tables = append(r.Tables, name)
		return
	}
	r.Views = append(r.Views, name)
	if r.isNew("view", Fold(name.Name())) {
		r.pending = append(r.pending, r.defined.Views(name.Name())...)
	}
}

func (r *readsFinder) isView(name Path) bool {
	return r.defined != nil && len(r.defined.Views(name.Name())) > 0
}

func (r *readsFinder) file(name string) {
	if r.isNew("file", name) {
		r.Files = append(r.Files, name)
	}
}

func (r *readsFinder) variable(name string) {
	if r.isNew("variable", Fold(name)) {
		r.Variables = append(r.Variables, name)
	}
}

func (r *readsFinder) call(s *Statement, at int) {
	name := Fold(s.tokens[at].Name())
	if name == "getvariable" || name == "query" {
		switch text, ok := s.onlyString(at + 1); {
		case !ok:
			r.Dynamic = true
		case name == "query":
			r.pending = append(r.pending, Analyze(text))
		default:
			r.variable(text)
		}
	}
	if !r.isNew("function", name) {
		return
	}
	r.Functions = append(r.Functions, name)
	if r.isMacro(name) {
		r.Macros, r.pending = append(r.Macros, Path{s.tokens[at].Name()}), append(r.pending, r.defined.Macros(name)...)
	}
}

func (r *readsFinder) isMacro(name string) bool {
	return r.defined != nil && len(r.defined.Macros(name)) > 0
}

// onlyString returns the string that is all that the parentheses at open hold.
func (s *Statement) onlyString(open int) (string, bool) {
	return s.Token(open + 1).Value(), s.Token(open+1).Kind == sqltext.String && s.Closer(open) == open+2
}

// takeTables are DuckDB's table functions whose first argument names a table.
var takeTables = []string{"query_table", "histogram", "histogram_values", "pragma_table_info", "pragma_storage_info"}

// tableFunction finds the files and tables among a call's arguments. Named options, such as delim = '/', hold none.
func (r *readsFinder) tableFunction(s *Statement, ref *Ref) {
	name := Fold(ref.Path.Name())
	readsFiles := strings.HasPrefix(name, "read_") || strings.HasSuffix(name, "_scan") || strings.HasPrefix(name, "parquet_") ||
		name == "glob" || name == "sniff_csv" || name == "st_read"
	readsTables, macro := slices.Contains(takeTables, name), r.isMacro(name)
	if !readsFiles && !readsTables && !macro {
		return
	}
	for i := ref.first + 2*len(ref.Path); i < ref.last; i++ {
		t := s.tokens[i]
		alone := s.Token(i-1).Is("(", "[", ",", "=") && s.Token(i+1).Is(")", "]", ",")
		switch {
		case t.Is(",") && !macro && s.Token(i+1).Kind != sqltext.String:
			return
		case t.Is("[", "]", ","):
		case !alone || s.Token(i-2).Is("getvariable"):
			r.Dynamic = r.Dynamic || !macro
		case t.Kind == sqltext.Variable && !macro:
			r.Dynamic = true
		case readsFiles:
			r.fileArgument(t)
		default:
			r.tableArgument(t) // A macro may hand it to query_table or to a reader.
		}
	}
}

func (r *readsFinder) fileArgument(t sqltext.Token) {
	if t.Kind == sqltext.String {
		r.file(t.Value())
	} else {
		r.Dynamic = true
	}
}

func (r *readsFinder) tableArgument(t sqltext.Token) {
	switch parts, qualified := sqltext.QualifiedName(t.Value()); {
	case isName(t):
		r.relation(Path{t.Name()})
	case qualified:
		r.relation(parts)
	case path.Ext(t.Value()) != "":
		r.file(t.Value())
	}
}
