package magics

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/display"
)

// Without its limit, each of these cells takes gigabytes, or longer than a test may run.
func TestOversizedCellsAreRefused(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "large.sql")
	if err := os.WriteFile(script, []byte(strings.Repeat("-- padding\n", 1<<20)+"SELECT 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := New(Options{Home: dir, Getenv: func(name string) string { return map[string]string{"SCAUP_DISCOVER": "off"}[name] }})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	const report = "%%report\n```sql a\nSELECT repeat('x', 9000) AS b\n```\n"
	for _, c := range []struct{ name, cell, want string }{
		{"text", strings.Repeat(" ", maxCellBytes+1), "larger than 16 MiB"},
		{"lines of magics", strings.Repeat("%load_ext sql\n", 100_000), "may hold 1000 magics"},
		{"magics on one line", strings.Repeat("%sql SELECT 1;", 100_000), "may hold 1000 magics"},
		{"files that add up", strings.Repeat("%sql --file '"+script+"'\n", 500), "larger than 16 MiB"},
		{"a folder as a script", "%sql --file '" + dir + "'", "must be a text file"},
		{"a folder as memory", "%memory import '" + dir + "'", "must be a text file"},
		{"open braces", "%help " + strings.Repeat("{{/*", 500_000), "no magic"},
		{"a nested parameter", "x = " + strings.Repeat("[", 1_000_000), "nested more than 100 deep"},
		{"report text", report + strings.Repeat("x", 1<<20), "may hold 1024 KiB"},
		{"report values", report + strings.Repeat("{{a.b}}", 140_000), "may hold 10,000 placeholders"},
		{"report values in SQL", report + "```sql c\nSELECT " + strings.Repeat("$a.b,", 200_000) + "\n```", "longer than 1024 KiB"},
		{"nested references", report + "{{" + strings.Repeat("a[b=$", 100_000), "at most 8 levels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err := in.Execute(t.Context(), c.cell, display.Discard{}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %.200v, want %q", err, c.want)
			}
		})
	}
}
