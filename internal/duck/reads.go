package duck

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/stale"
)

// Lineage knows what each table and cell was made from. Statements are recorded in it as they run.
func (db *DB) Lineage() *stale.Tracker { return db.lineage }

// noting is what it takes to turn statements into lineage.
type noting struct {
	path searchPath
	// lastInputs is for the statement that runs now, as things stood before it did.
	lastInputs inputs
	// preexisting is set if that statement is to create a table that exists.
	preexisting stale.Object
	// prepared holds the text of each prepared statement.
	prepared map[string]string
	// hasTriggers is set once a write to one table may change others.
	hasTriggers bool
}

type (
	noReadsKey  struct{}
	noWritesKey struct{}
)

// WithoutReads returns a context whose queries are no part of what the running cell shows.
func WithoutReads(ctx context.Context) context.Context {
	return context.WithValue(ctx, noReadsKey{}, true)
}

// WithoutLineage returns a context whose statements are not recorded, for work that is undone or recorded as a whole.
func WithoutLineage(ctx context.Context) context.Context {
	return context.WithValue(WithoutReads(ctx), noWritesKey{}, true)
}

// NoteVariables records that the running magic has read variables other than through SQL.
func (db *DB) NoteVariables(names ...string) { db.lineage.Declare(objects(stale.Variable, names)...) }

// NoteFiles is NoteVariables for local paths and globs. Call it before reading them.
func (db *DB) NoteFiles(paths ...string) { db.lineage.Declare(objects(stale.File, paths)...) }

// NotePythonUses is NoteVariables for the globals of Python.
func (db *DB) NotePythonUses(names []string) { db.lineage.Declare(objects(stale.Python, names)...) }

// NotePythonAssigns records globals of Python as made from all that the running cell has read.
func (db *DB) NotePythonAssigns(names []string) {
	for _, name := range objects(stale.Python, names) {
		db.lineage.Write(stale.Write{Object: name, Opaque: true})
	}
}

// NoteControl records that the running cell shows a control for a variable, whose changes do not outdate that cell.
func (db *DB) NoteControl(variable string) { db.lineage.Control(variable) }

// NoteQuery records what a query reads, without running it.
func (db *DB) NoteQuery(ctx context.Context, query string) {
	if db.enter(ctx, sql.Analyze(query)) == nil {
		db.mu.Unlock()
	}
}

func objects(kind stale.Kind, names []string) []stale.Object {
	all := make([]stale.Object, len(names))
	for i, name := range names {
		all[i] = stale.Object{Kind: kind, Name: name}
	}
	return all
}

// inputs is what a statement reads.
type inputs struct {
	text    string
	objects []stale.Object
	// volatile and opaque are as in stale.Write.
	volatile, opaque, callsModel bool
}

// noteReads is called before the statements run.
func (db *DB) noteReads(ctx context.Context, statements *sql.Statement) {
	db.lastInputs = inputs{}
	if ctx.Value(noWritesKey{}) != nil {
		return
	}
	recording := ctx.Value(noReadsKey{}) == nil && db.lineage.InStep()
	for _, s := range statements.Split() {
		if d := s.Definition(); d.IfNotExists && s.Begins("CREATE") {
			db.noteExisting(ctx, d)
		}
		if s = db.orPrepared(s); recording && readsData(s) {
			in := db.inputsOf(ctx, s)
			if db.lineage.Read(in.objects...); in.callsModel {
				db.lineage.Caution("calls a model")
			}
			db.lastInputs = in
		}
	}
}

// readsData is false for a view or a macro, which reads nothing until it is used.
func readsData(s *sql.Statement) bool {
	if s.Begins("CREATE") {
		return s.Definition().Kind == "table"
	}
	return !s.Begins("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "DROP", "COMMENT", "PREPARE", "USE", "ATTACH", "DETACH")
}

// orPrepared returns the statement that an EXECUTE stands for, or else s.
func (db *DB) orPrepared(s *sql.Statement) *sql.Statement {
	if !s.Begins("EXECUTE") {
		return s
	}
	if text, known := db.prepared[sql.Fold(s.Token(1).Name())]; known {
		return sql.Analyze(text)
	}
	return s
}

func (db *DB) inputsOf(ctx context.Context, s *sql.Statement) inputs {
	if db.lastInputs.text == s.Text {
		return db.lastInputs
	}
	defined, _ := db.catalog.Definitions(ctx) // If the catalog cannot be read, the statement fails too.
	reads, traits := s.Reads(defined), s.Traits(defined, db.functions)
	in := inputs{text: s.Text, objects: objects(stale.Variable, reads.Variables), opaque: slices.Contains(reads.Functions, feedFunction)}
	in.volatile = traits.Volatile || traits.SideEffects || traits.ReadsClock || reads.Dynamic || s.Has("?", "$") ||
		slices.ContainsFunc(reads.Functions, looksOutside)
	in.callsModel = slices.ContainsFunc(reads.Functions, func(name string) bool { return slices.Contains(db.functions, name) })
	for _, name := range slices.Concat(reads.Tables, reads.Views) {
		db.addTable(ctx, &in, name)
	}
	for _, name := range reads.Macros {
		in.objects = append(in.objects, stale.Object{Kind: stale.Macro, Name: name.Name()})
	}
	for _, name := range reads.Files {
		db.addFile(ctx, &in, name)
	}
	if reads.Dynamic {
		db.addNamedByVariables(ctx, &in, reads.Variables)
	}
	return in
}

// looksOutside is true of the functions that list the catalog or reach another system.
func looksOutside(function string) bool {
	prefix, _, _ := strings.Cut(function, "_")
	return prefix == "duckdb" || prefix == "pragma" || prefix == "scaup" || function == "getenv" ||
		strings.HasSuffix(function, "_query") || strings.HasSuffix(function, "_scan")
}

func (db *DB) addTable(ctx context.Context, in *inputs, name sql.Path) {
	switch {
	case len(name) == 1 && name[0] == LastResult:
		in.objects = append(in.objects, stale.LastResult)
		return
	case name[0] == asideDatabase:
		in.opaque = true
		return
	}
	schema, before := db.locate(ctx, name)
	table := tableIn(schema, name.Name())
	db.lineage.Assume(table)
	in.objects = append(in.objects, table)
	for _, other := range before {
		in.objects = append(in.objects, tableIn(other, name.Name()))
	}
	if database := sql.Fold(schema[0]); !slices.Contains(defaultPath.databases, database) {
		// Another program may change it.
		in.objects, in.volatile = append(in.objects, stale.Object{Kind: stale.Database, Name: database}), true
	}
}

func (db *DB) addFile(ctx context.Context, in *inputs, name string) {
	switch {
	case strings.Contains(name, "://"):
		in.volatile = true
	case db.isTable(ctx, name):
		db.addTable(ctx, in, sql.Path{name})
	default:
		in.objects = append(in.objects, stale.Object{Kind: stale.File, Name: name})
	}
}

func (db *DB) isTable(ctx context.Context, name string) bool {
	schema, _ := db.locate(ctx, sql.Path{name})
	return db.lineage.Exists(tableIn(schema, name))
}

// addNamedByVariables finds the file in read_csv($path), and the table in query_table($name).
func (db *DB) addNamedByVariables(ctx context.Context, in *inputs, names []string) {
	variables, _ := db.listVariables(ctx) // As for the catalog.
	for _, name := range names {
		if v, err := variables.Lookup(name); err == nil && v.Type == "VARCHAR" && (filepath.Ext(v.Text) != "" || db.isTable(ctx, v.Text)) {
			db.addFile(ctx, in, v.Text)
		}
	}
}

// QueriesBehind lists the SQL that made the tables and views which a query reads, as far as it is known.
func (db *DB) QueriesBehind(ctx context.Context, query string) ([]string, error) {
	if err := db.enter(ctx, nil); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.lineage.QueriesBehind(db.inputsOf(ctx, sql.Analyze(query)).objects), nil
}

// noteShown records a statement's result as _, and returns the fingerprint of what it read.
func (db *DB) noteShown(ctx context.Context, s *sql.Statement, standalone string) uint64 {
	if ctx.Value(noWritesKey{}) != nil {
		return 0
	}
	in := db.inputsOf(ctx, db.orPrepared(s))
	db.lineage.Write(stale.Write{Object: stale.LastResult, Recipe: s.Text, Query: s.Text, From: in.objects, Volatile: in.volatile, Opaque: in.opaque})
	if slices.Contains(in.objects, stale.LastResult) {
		return db.fingerprint(ctx, standalone)
	}
	return db.lineage.Fingerprint(in.objects)
}

func (db *DB) fingerprint(ctx context.Context, query string) uint64 {
	db.lastInputs = inputs{}
	return db.lineage.Fingerprint(db.inputsOf(ctx, db.orPrepared(sql.Analyze(query))).objects)
}
