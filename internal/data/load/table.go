package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"scaup/internal/duck"
	"scaup/internal/duck/catalog"
	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/folder"
)

// loadMark starts the comment by which a load knows a table as its own. Saved sessions hold it, so it cannot change.
const loadMark = "%load "

// target is the table that a load will make.
type target struct {
	name, sql, comment string
	old                *duck.Relation // what has the name now, if anything
}

// claim names the table, and checks that what has the name now may be replaced.
func (l *loader) claim(ctx context.Context, pattern string) (target, error) {
	pattern = publicName(pattern)
	t := target{name: l.settings.Table, comment: loadMark + pattern}
	if t.name == "" {
		if _, err := strconv.Atoi(l.settings.Part); err != nil {
			pattern = cmp.Or(l.settings.Part, pattern)
		}
		if t.name = defaultName(pattern); l.db.Quote(ctx, t.name) != t.name {
			t.name += "_data"
		}
	}
	if t.name == duck.LastResult {
		return t, errors.New("_ is the last result. Give the table another name")
	}
	t.sql = l.db.Quote(ctx, t.name)
	for _, f := range l.settings.flags() {
		t.comment += " --" + f.name + " " + f.value
	}
	relations, err := l.db.Relations(ctx)
	for _, old := range relations {
		own := old.Database == duck.OwnDatabase && old.Schema == "main"
		if !strings.EqualFold(old.Name, t.name) || !own && !strings.EqualFold(old.SQL, t.sql) {
			continue
		}
		switch t.old = &old; {
		case old.View || !own:
			return t, fmt.Errorf("%s already names a view, or a table in another database. Nothing was loaded.\nLoad under another name with `as NAME`", t.sql)
		case old.Comment == t.comment:
		case l.settings.Careful:
			return t, fmt.Errorf("the user already has a table %s, which is left as it is. Query it, or choose another name", t.sql)
		case strings.HasPrefix(old.Comment, loadMark):
			l.note("Replaced the table that came from %s", old.Comment)
		case l.settings.Replace, l.settings.KeepEdits:
			l.note("Replaced the earlier table %s.", t.sql)
		default:
			return t, fmt.Errorf("the table %s exists, and %%load did not make it. Nothing was loaded.\nLoad under another name with `as NAME`, or pass --replace", t.sql)
		}
	}
	return t, err
}

// defaultName makes a name that needs no quotes: sales_2025 for "Sales 2025.csv", and logs for logs/*.json.
func defaultName(pattern string) string {
	_, notAFile := os.Stat(folder.ExpandTilde(pattern, os.Getenv))
	path := strings.ToLower(compose(uncompressedName(pattern)))
	path = strings.TrimSuffix(path, filepath.Ext(path))
	if i := strings.IndexAny(path, "*?["); notAFile != nil && i >= 0 && strings.Trim(path[:i], "./") != "" {
		path = path[:i]
	}
	words := strings.FieldsFunc(filepath.Base(path), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	name := strings.Join(words, "_")
	switch {
	case name == "":
		return "data"
	case isDigit(name[0]):
		return "data_" + name
	}
	return name
}

// scratchTable names a table that lasts no longer than the load.
func (l *loader) scratchTable(ctx context.Context) string {
	name := duck.OwnTable("scaup_load_" + uuid.NewString())
	// If this fails, the transaction has too, and its rollback drops the table.
	l.cleanups = append(l.cleanups, func() { _ = l.db.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS "+name) })
	return name
}

// install builds the table under another name and checks it. Only then does it take the old one's place.
func (l *loader) install(ctx context.Context, t target, rows part) (*Report, error) {
	scratch := rows.table
	if scratch == "" {
		scratch = l.scratchTable(ctx)
		if err := l.db.Exec(ctx, "CREATE TABLE "+scratch+" AS "+rows.query); err != nil {
			return nil, engineFault(ctx, rows.file, err)
		}
	}
	report, err := l.check(ctx, scratch)
	if err != nil {
		return nil, err
	}
	report.Table, report.SQL = t.name, t.sql
	if l.settings.Careful || l.settings.KeepEdits || report.Rows*int64(len(report.Columns)) <= maxChecksumCells {
		sum, err := checksum(ctx, l.db, scratch)
		if err != nil {
			return nil, err
		}
		if kept, err := l.keeps(ctx, t, sum); kept != nil || err != nil {
			return kept, err
		}
		t.comment += catalog.ChecksumMark + sum
	}
	if err := l.db.KeepInPath(ctx); err != nil {
		return nil, err
	}
	return report, l.swap(context.WithoutCancel(ctx), scratch, t)
}

func (l *loader) check(ctx context.Context, table string) (*Report, error) {
	report := &Report{}
	report.Notes, report.Warnings = l.lines()
	for _, f := range l.files {
		if f.format != sqliteFormat && f.changed() {
			return nil, &refusal{f.name, "it changed while it was read", "Wait until it is written, and load it again."}
		}
		report.Files = append(report.Files, f.name)
	}
	var err error
	if report.Rows, err = countRows(ctx, l.db, table); err != nil {
		return nil, err
	}
	report.Columns, err = l.db.Columns(ctx, "FROM "+table)
	return report, err
}

func countRows(ctx context.Context, db *duck.DB, table string) (int64, error) {
	count, err := db.Query(ctx, "SELECT count(*) FROM "+table)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(count.Cells[0][0].Text, 10, 64)
}

func (l *loader) swap(ctx context.Context, scratch string, t target) error {
	name := duck.OwnTable(t.name)
	statements := fmt.Sprintf("DROP TABLE IF EXISTS %s; ALTER TABLE %s RENAME TO %s; COMMENT ON TABLE %s IS %s",
		name, scratch, sqltext.Ident(t.name), name, sqltext.Literal(t.comment))
	if l.db.InTransaction() {
		return l.db.Exec(ctx, statements)
	}
	if err := l.db.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	if err := l.db.Exec(ctx, statements); err != nil {
		return errors.Join(err, l.db.Exec(ctx, "ROLLBACK"))
	}
	return l.db.Exec(ctx, "COMMIT")
}

// engineFault words DuckDB's complaint about a file without the statement, which the user did not write.
func engineFault(ctx context.Context, path string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cause, _, _ := strings.Cut(err.Error(), "\n\n")
	return fmt.Errorf("%s was not loaded. %s", path, cause)
}
