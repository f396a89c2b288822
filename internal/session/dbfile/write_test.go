package dbfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/duck"
)

func TestACopyThatIsNotWholeDoesNotCount(t *testing.T) {
	t.Setenv("SCAUP_OFFLINE", "1")
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	if err := db.Exec(t.Context(), "CREATE TABLE t AS FROM range(3); CREATE MACRO m() AS 1"); err != nil {
		t.Fatal(err)
	}
	run := func(sql string) func(string) error {
		return func(path string) error {
			other, err := duck.Open()
			if err != nil {
				return err
			}
			return errors.Join(other.Mount(t.Context(), path), other.Exec(t.Context(), sql), other.Close())
		}
	}
	for want, damage := range map[string]func(path string) error{
		"a file that opens again":   func(path string) error { return os.Truncate(path, 5000) },
		"left the macro m out":      run("DROP MACRO m"),
		"table t has 2 rows, not 3": run("DELETE FROM t WHERE range = 0"),
	} {
		path := filepath.Join(t.TempDir(), "copy.duckdb")
		// Write asks for the second engine between filling the file and checking it.
		err := Write(t.Context(), db, path, func() (*duck.DB, error) {
			if err := damage(path); err != nil {
				t.Fatal(err)
			}
			return duck.Open()
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
