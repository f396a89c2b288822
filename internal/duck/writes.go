package duck

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/stale"
)

// sharedSettings can alter the rows of a query that does not name them.
var sharedSettings = []string{"timezone", "calendar", "search_path", "default_order", "default_null_order", "default_collation",
	"integer_division", "ieee_floating_point_ops"}

// noteWrites records a statement that has succeeded.
func (db *DB) noteWrites(ctx context.Context, e executed) {
	s := db.orPrepared(e.Statement)
	w := s.Writes()
	db.path.changed = db.path.changed || s.Has("ATTACH", "DETACH", "DATABASE") || slices.Contains(w.Settings, stale.SearchPath.Name)
	if ctx.Value(noWritesKey{}) != nil {
		return
	}
	switch d := s.Definition(); {
	case s.Begins("PREPARE"):
		db.notePrepared(s)
	case s.Begins("ATTACH"):
		db.noteAttached(s)
	case s.Begins("DETACH"):
		db.lineage.Write(stale.Write{Object: stale.Object{Kind: stale.Database, Name: w.Schemas[0].Name()}, Effect: stale.Drop})
	case len(d.Path) > 0:
		db.noteDefinition(ctx, s, d, w)
	case len(w.Variables) > 0:
		db.noteVariable(ctx, s, w.Variables[0])
	case len(w.Settings) > 0 && slices.Contains(sharedSettings, w.Settings[0]):
		db.lineage.Write(stale.Write{Object: stale.Object{Kind: stale.Setting, Name: w.Settings[0]}, Effect: stale.Define, Recipe: recipe(s)})
	default:
		db.noteRows(ctx, s, w, e.noRows)
	}
	if w.Unknown {
		db.lineage.WriteUnknown()
	}
}

// recipe is a statement less what cannot matter to its result: comments, layout and OR REPLACE.
func recipe(s *sql.Statement) string {
	var text strings.Builder
	for i, t := range s.Tokens() {
		if i > 2 || !t.Is("OR", "REPLACE") || !s.Begins("CREATE") {
			text.WriteString(t.Text)
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func (db *DB) writeOf(ctx context.Context, s *sql.Statement, o stale.Object, effect stale.Effect) stale.Write {
	in := db.inputsOf(ctx, s)
	return stale.Write{Object: o, Effect: effect, Recipe: recipe(s), From: in.objects, Volatile: in.volatile, Opaque: in.opaque}
}

func (db *DB) noteRows(ctx context.Context, s *sql.Statement, w sql.Writes, noRows bool) {
	effect := stale.Edit
	if noRows {
		effect = stale.NoRows
	} else if s.Begins("TRUNCATE", "DELETE") && !s.Has("WHERE", "USING") {
		effect = stale.Empty
	}
	for _, name := range w.Relations {
		db.lineage.Write(db.writeOf(ctx, s, db.existingTable(ctx, name), effect))
	}
	for _, file := range w.Files {
		db.NoteExport(file)
	}
	if db.hasTriggers && len(w.Relations) > 0 && !noRows {
		db.lineage.WriteUnknown()
	}
}

// NoteExport records that the running cell has written a file.
func (db *DB) NoteExport(path string) {
	db.lineage.Write(stale.Write{Object: stale.Object{Kind: stale.File, Name: path}})
}

func (db *DB) noteDefinition(ctx context.Context, s *sql.Statement, d sql.Definition, w sql.Writes) {
	db.hasTriggers = db.hasTriggers || d.Kind == "trigger"
	switch {
	case len(w.Schemas) > 0 && d.Kind == "schema" && !s.Begins("ALTER"):
		if prefix := tableIn(db.searchPath(ctx).schema(d.Path), "").Name; prefix != "" {
			db.lineage.DropAll(prefix)
		}
	case len(w.Schemas) > 0:
		db.lineage.WriteUnknown()
	case len(w.Relations)+len(w.Macros) == 0:
	case s.Begins("CREATE"):
		made := db.creation(ctx, s, d)
		if d.Kind != "macro" && s.Has("AS") {
			made.Query = s.AfterAs()
		}
		db.lineage.Write(made)
	case d.Kind == "macro":
		db.lineage.Write(stale.Write{Object: db.defined(ctx, d), Effect: dropEffect(s)})
	case s.Begins("DROP"):
		db.lineage.Write(stale.Write{Object: db.existingTable(ctx, d.Path), Effect: dropEffect(s)})
	case len(w.Relations) == 2:
		schema, _ := db.locate(ctx, d.Path)
		db.lineage.Rename(db.existingTable(ctx, d.Path), tableIn(schema, w.Relations[1].Name()))
	default:
		db.lineage.Write(db.writeOf(ctx, s, db.existingTable(ctx, d.Path), stale.Edit))
	}
}

func dropEffect(s *sql.Statement) stale.Effect {
	if s.Has("EXISTS") {
		return stale.DropIfExists
	}
	return stale.Drop
}

func (db *DB) creation(ctx context.Context, s *sql.Statement, d sql.Definition) stale.Write {
	switch o := db.defined(ctx, d); {
	case d.IfNotExists && (db.lineage.Exists(o) || db.preexisting == o):
		return stale.Write{Object: o, Effect: stale.Existed}
	case d.Kind != "table":
		return stale.Write{Object: o, Effect: stale.Define, Recipe: recipe(s)}
	case d.IfNotExists:
		return db.writeOf(ctx, s, o, stale.Create)
	default:
		return db.writeOf(ctx, s, o, stale.Replace)
	}
}

// noteExisting is called before a CREATE ... IF NOT EXISTS, since DuckDB does not tell whether it did anything.
func (db *DB) noteExisting(ctx context.Context, d sql.Definition) {
	if db.preexisting = (stale.Object{}); len(d.Path) == 0 || d.Kind != "table" && d.Kind != "view" {
		return
	}
	o := db.defined(ctx, d)
	if db.lineage.Exists(o) {
		return
	}
	relations, _ := db.catalog.Relations(ctx) // If the catalog cannot be read, the statement fails too.
	if slices.ContainsFunc(relations, func(r catalog.Relation) bool {
		return sql.SameName(tableIn(append(sql.Path{r.Database}, r.SchemaPath()...), r.Name).Name, o.Name)
	}) {
		db.preexisting = o
	}
}

func (db *DB) noteVariable(ctx context.Context, s *sql.Statement, name string) {
	o := stale.Object{Kind: stale.Variable, Name: name}
	if s.Begins("RESET") {
		db.lineage.Write(stale.Write{Object: o, Effect: stale.DropIfExists})
		return
	}
	w := db.writeOf(ctx, s, o, stale.Replace)
	value := "system.main.getvariable(" + sqltext.Literal(name) + ")"
	// A list quotes its items, which tells NULL from 'NULL'.
	if found, err := db.query(ctx, "SELECT system.main.typeof("+value+") || ["+value+"]::VARCHAR"); err == nil {
		w.Recipe, w.ByValue = found.Cells[0][0].Text, true
	}
	db.lineage.Write(w)
}

func (db *DB) notePrepared(s *sql.Statement) {
	if s.Has("AS") {
		if db.prepared == nil {
			db.prepared = map[string]string{}
		}
		db.prepared[sql.Fold(s.Token(1).Name())] = s.AfterAs()
	}
}

func firstString(s *sql.Statement) int {
	return slices.IndexFunc(s.Tokens(), func(t sqltext.Token) bool { return t.Kind == sqltext.String })
}

func (db *DB) noteAttached(s *sql.Statement) {
	at := firstString(s)
	if at < 0 {
		return
	}
	path := s.Token(at).Value()
	alias, _, _ := strings.Cut(filepath.Base(path), ".")
	if s.Token(at + 1).Is("AS") {
		alias = s.Token(at + 2).Name()
	}
	w := stale.Write{Object: stale.Object{Kind: stale.Database, Name: alias}, Effect: stale.Define, Recipe: path}
	if s.Has("EXISTS") && db.lineage.Exists(w.Object) {
		w.Effect = stale.Existed
	}
	db.lineage.Write(w)
}

// RewriteForRerun lets the rerun command make again what the running cell made before, where the statement itself would
// fail because that exists. It returns any other statement as it is.
func (db *DB) RewriteForRerun(ctx context.Context, text string) string {
	if !db.lineage.InRerun() || db.enter(ctx, nil) != nil {
		return text
	}
	defer db.mu.Unlock()
	s := sql.Analyze(text)
	insert := func(after int, words string) string {
		return text[:s.Token(after).End] + " " + words + text[s.Token(after).End:]
	}
	switch d := s.Definition(); {
	case s.Token(1).Is("OR") || d.IfNotExists:
	case s.Begins("ATTACH") && !s.Has("EXISTS"):
		// Replacing a database in memory would empty it.
		if path := s.Token(firstString(s)).Value(); path == "" || strings.HasPrefix(path, ":memory:") {
			return insert(0, "IF NOT EXISTS")
		}
		return insert(0, "OR REPLACE")
	case !s.Begins("CREATE") || len(d.Path) == 0:
	case d.Kind == "schema":
		return insert(1, "IF NOT EXISTS")
	case slices.Contains([]string{"table", "view", "macro"}, d.Kind) && db.lineage.MadeBefore(db.defined(ctx, d)):
		return insert(0, "OR REPLACE")
	}
	return text
}
