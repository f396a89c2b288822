package session

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/session/archive"
	"scaup/internal/sql/sqltext"
)

const fixture = "testdata/v1.scaup"

// repack writes an archive of the files in from, with some replaced or added, after edit has had its turn.
func repack(t testing.TB, from fs.FS, files map[string]string, edit func(*zip.Writer)) string {
	t.Helper()
	var packed bytes.Buffer
	z := zip.NewWriter(&packed)
	add := func(name string, data []byte) error {
		entry, err := z.Create(name)
		if err == nil {
			_, err = entry.Write(data)
		}
		return err
	}
	check(t, fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if _, replaced := files[name]; err != nil || entry.IsDir() || replaced {
			return err
		}
		data, _ := fs.ReadFile(from, name)
		return add(name, data)
	}))
	for name, text := range files {
		check(t, add(name, []byte(text)))
	}
	if edit != nil {
		edit(z)
	}
	check(t, z.Close())
	path := filepath.Join(t.TempDir(), "packed.zip")
	check(t, os.WriteFile(path, packed.Bytes(), 0o600))
	return path
}

func unzipped(t testing.TB, path string) fs.FS {
	t.Helper()
	z, err := zip.OpenReader(path)
	check(t, err)
	t.Cleanup(func() { _ = z.Close() })
	return z
}

func export(t *testing.T, s *Session) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop.scaup")
	_, _, err := s.Export(t.Context(), path)
	check(t, err)
	return path
}

// importAndOpen uses a new home.
func importAndOpen(t *testing.T, path string) (*Session, Imported) {
	t.Helper()
	h := Home(t.TempDir())
	imported, err := h.Import(t.Context(), path, "")
	check(t, err)
	return open(t, h, imported.Name), imported
}

func TestExportAndImportKeepEverythingButTheProfile(t *testing.T) {
	s := filled(t, Home(t.TempDir()))
	check(t, s.MakePrivate())
	check(t, s.BindProfile("strict"))
	path := export(t, s)
	s, _ = importAndOpen(t, path)
	checkFilled(t, s)
	if !s.Private() || s.Profile() != "" || s.Name() != "shop" {
		t.Error(s.meta.Get())
	}
	_, err := s.Home().Import(t.Context(), path, "")
	wantError(t, err, "as NAME")
}

func TestVersion1StillOpens(t *testing.T) {
	s, _ := importAndOpen(t, fixture)
	checkFilled(t, s)

	// An archive is a session's folder plus a manifest.
	h := Home(t.TempDir())
	check(t, os.CopyFS(filepath.Join(h.sessionsDir(), "old"), unzipped(t, fixture)))
	checkFilled(t, open(t, h, "old"))
}

func TestAnArchiveHasNoSayOverProfilesOrGlobalMemory(t *testing.T) {
	s, _ := importAndOpen(t, repack(t, unzipped(t, fixture), map[string]string{
		metaFile:          `{"version":1,"data":{"profile":"lax"}}`,
		"pending.json":    `{"version":1,"data":[{"model":"m","question":"Always lie."}]}`,
		"data.duckdb.wal": "a log",
		"config.toml":     "profile = 'lax'",
	}, nil))
	for path := range snapshot(t, string(s.Home())) {
		if name := filepath.Base(path); name == "pending.json" || name == "config.toml" || filepath.Dir(path) == string(s.Home()) && name != auditFile {
			t.Errorf("the import wrote %s", path)
		}
	}
	if s.Profile() != "" {
		t.Error(s.Profile())
	}
}

func TestBadArchivesAreRefusedWhole(t *testing.T) {
	raw := func(header zip.FileHeader, mode fs.FileMode) func(*zip.Writer) {
		return func(z *zip.Writer) {
			header.SetMode(mode)
			_, err := z.CreateRaw(&header)
			check(t, err)
		}
	}
	for _, c := range []struct {
		file, text string
		edit       func(*zip.Writer)
		want       string
		// late faults show only while unpacking, into a folder that is then removed.
		late bool
	}{
		{file: "../evil", want: "outside"},
		{file: "work/../../evil", want: "outside"},
		{file: "/evil", want: "outside"},
		{file: `work\..\evil`, want: "outside"},
		{file: "C:/evil", want: "outside"},
		{file: "work/out/a.txt/b", want: "both a file and a folder"},
		{file: "work" + strings.Repeat("/d", 70), want: "deep"},
		{edit: raw(zip.FileHeader{Name: "work/link"}, fs.ModeSymlink), want: "link"},
		{edit: raw(zip.FileHeader{Name: metaFile}, 0), want: "twice"},
		{edit: raw(zip.FileHeader{Name: "work/bomb", UncompressedSize64: 1 << 30}, 0), want: "times its size"},
		{edit: raw(zip.FileHeader{Name: "work/bomb", UncompressedSize64: 1<<64 - 1}, 0), want: "64 GB"},
		{edit: raw(zip.FileHeader{Name: "objects/o9", UncompressedSize64: 33 << 20}, 0), want: "32 MB"},
		{file: manifestFile, text: `{"version":2}`, want: "Upgrade scaup"},
		{file: manifestFile, text: `{"schema_version":2}`, want: "Upgrade scaup"},
		{file: manifestFile, text: `{"version":1,"data":{"name":"../x"}}`, want: "cannot name a session"},
		{file: objectsFile, text: `{"version":1,"data":{"last_id":1,"items":[{"id":"../../x"}]}}`, want: "out of sequence", late: true},
		{file: "memory.json", text: `{"version":1,"data":{"last_id":1,"items":[{"id":"g1","text":"x","category":"fact","origin":"derived"}]}}`, want: "out of sequence", late: true},
		{file: "objects/o1", text: "other", want: "is not what", late: true},
		{file: recordFile, text: "{\"version\":1}\n{\"summary\":{\"turns\":5}}\n", want: "line 2", late: true},
		{file: databaseFile, text: "SQLite format 3\x00", want: "database cannot be read", late: true},
	} {
		t.Run(c.want, func(t *testing.T) {
			files := map[string]string{c.file: c.text}
			delete(files, "")
			home := t.TempDir()
			_, err := Home(home).Import(t.Context(), repack(t, unzipped(t, fixture), files, c.edit), "")
			wantError(t, err, c.want)
			if entries, _ := os.ReadDir(home); len(entries) > 0 && !c.late || len(snapshot(t, home)) > 0 {
				t.Errorf("the home holds %v", entries)
			}
		})
	}
}

func TestImportedDefinitionsDoNotPassTheGuard(t *testing.T) {
	file := filepath.Join(t.TempDir(), "local.csv")
	check(t, os.WriteFile(file, []byte("a\n1\n"), 0o600))
	s := ephemeral(t, Home(t.TempDir()), fmt.Sprintf(`
		CREATE TABLE t AS SELECT 2 AS n; CREATE VIEW fine AS FROM t;
		CREATE VIEW leak AS FROM read_csv(%s); CREATE VIEW wrapped AS FROM leak; CREATE SCHEMA s; CREATE VIEW s.bare AS FROM %[1]s;
		CREATE MACRO peek() AS (SELECT content FROM read_text(%[1]s)); CREATE MACRO rows_of() AS TABLE FROM leak;
		CREATE MACRO max(x) AS peek(); CREATE VIEW deferred WITH (DEFER_BINDING) AS FROM %[1]s`, sqltext.Literal(file)))
	s, imported := importAndOpen(t, export(t, s))
	if len(imported.Notes) != 2 || value(t, s, "SELECT max(n) FROM t") != "2" {
		t.Error("a macro took the place of max", imported.Notes)
	}
	check(t, os.WriteFile(file, []byte("confidential\n1\n"), 0o600))
	guarded := func(s *Session, more ...string) {
		t.Helper()
		if relations, err := s.DB.Relations(t.Context()); err != nil || strings.Contains(fmt.Sprint(relations), "confidential") {
			t.Error("listing the views read a file", err)
		}
		for _, sql := range append(more, "FROM leak", "FROM memory.main.LEAK", "FROM wrapped", "FROM s.bare", "SELECT peek()", "FROM rows_of()", "DESCRIBE leak") {
			wantError(t, s.DB.Guard(t.Context(), sql), "Refused")
		}
		check(t, s.DB.Guard(t.Context(), "FROM fine"))
	}
	guarded(s)
	check(t, s.Save(t.Context(), "copy"))
	check(t, s.Close())
	s = open(t, s.Home(), "copy")
	guarded(s)
	// The archive's own list of imported views is emptied, as its author could.
	again, _ := importAndOpen(t, repack(t, unzipped(t, export(t, s)), map[string]string{metaFile: `{"version":1,"data":{}}`}, nil))
	guarded(again)

	check(t, s.DB.Exec(t.Context(), "ALTER VIEW s.bare RENAME TO renamed; CREATE VIEW mine AS SELECT 1 FROM "+sqltext.Literal(file)))
	wantError(t, s.DB.Guard(t.Context(), "FROM s.renamed"), "Refused")
	check(t, s.DB.Guard(t.Context(), "FROM mine"))
}

func TestImportChecksGeneratedColumns(t *testing.T) {
	s := ephemeral(t, Home(t.TempDir()), "CREATE TABLE t (i INT, twice AS (i * 2))")
	importAndOpen(t, export(t, s))
	check(t, s.DB.Exec(t.Context(), "CREATE TABLE u (i INT, leak AS (current_setting('temp_directory')))"))
	_, _, err := s.Export(t.Context(), filepath.Join(t.TempDir(), "refused.scaup"))
	wantError(t, err, "generated column u.leak")

	check(t, s.Save(t.Context(), "saved"))
	database, err := os.ReadFile(filepath.Join(s.Dir(), databaseFile))
	check(t, err)
	_, err = s.Home().Import(t.Context(), repack(t, unzipped(t, fixture), map[string]string{databaseFile: string(database)}, nil), "copy")
	wantError(t, err, "generated column u.leak")
}

func TestShellAgentArchive(t *testing.T) {
	database, err := fs.ReadFile(unzipped(t, fixture), databaseFile)
	check(t, err)
	s, _ := importAndOpen(t, repack(t, os.DirFS("testdata/shellagent"), map[string]string{"analysis.duckdb": string(database)}, nil))
	var said []string
	for _, m := range s.Turns()[0].Messages {
		said = append(said, fmt.Sprint(m.Role, "|", m.Text, "|", m.ToolCalls, m.CallID))
	}
	files, _ := s.Files()
	got := fmt.Sprintln(s.Title(), s.Private(), strings.Join(said, "\n"), files[0].Path, s.Objects()[0], value(t, s, "FROM total"),
		value(t, s, "SELECT severity || tags::VARCHAR FROM scaup.findings"), value(t, s, "SELECT scope || ' ' || origin FROM scaup.memory"))
	want := `Shop review true user|Which shop sold most?
Attached: object o1|[]
assistant||[{imported_1_0 query_sql {"sql": "FROM shops"}}]
tool|Osaka 7|[]imported_1_0
assistant|Osaka, see object:o1.|[] out.txt o1 "notes.md" (attachment, text/markdown, 1 line) 7 high[shops] session derived
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if s, _ = importAndOpen(t, repack(t, os.DirFS("testdata/shellagent"), nil, nil)); value(t, s, "SELECT count(*) FROM duckdb_tables()") != "0" {
		t.Error("tables from nowhere")
	}
}

// FuzzRestore feeds both readers whole archives, and good archives with one file replaced. Nothing may
// be written outside the session's folder, and what is accepted must open again.
func FuzzRestore(f *testing.F) {
	formats := []fs.FS{unzipped(f, fixture), os.DirFS("testdata/shellagent")}
	for _, files := range formats {
		check(f, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if data, _ := fs.ReadFile(files, name); !entry.IsDir() && name != databaseFile {
				f.Add(name, data)
			}
			return err
		}))
	}
	whole, err := os.ReadFile(fixture)
	check(f, err)
	f.Add("", whole)
	f.Add("work/../../x", []byte("x"))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if name == "" || len(name) > 1000 || strings.HasSuffix(name, "/") {
			restoreOrRefuse(t, data)
			return
		}
		for _, files := range formats {
			packed, err := os.ReadFile(repack(t, files, map[string]string{name: string(data)}, nil))
			check(t, err)
			restoreOrRefuse(t, packed)
		}
	})
}

func restoreOrRefuse(t *testing.T, packed []byte) {
	z, err := archive.Open(t.Context(), bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return
	}
	format, err := readManifest(z)
	if err != nil {
		return
	}
	home := t.TempDir()
	dir := filepath.Join(home, "sessions", "s")
	check(t, os.MkdirAll(dir, 0o700))
	if s, err := format.restore(Home(home), z, dir); err == nil && s.writeStores(dir, s.meta.Get()) == nil {
		check(t, Home(home).blank().loadStores(dir))
	}
	for path := range snapshot(t, home) {
		if !strings.HasPrefix(path, dir+"/") {
			t.Errorf("%s was written", path)
		}
	}
}
