package memory

import (
	"os"
	"path/filepath"
	"testing"
)

func TestExportReplacesOnlyAnExport(t *testing.T) {
	m, path := New(t.TempDir()), filepath.Join(t.TempDir(), "sales.json")
	for range 2 {
		if _, err := m.Export(path); err != nil {
			t.Fatal(err)
		}
	}
	for _, data := range []string{`[{"amount": 1}]`, `{"amount": 1}`, "{}\n{}\n"} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := m.Export(path)
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != data {
			t.Errorf("%s became %s, with the error %v", data, kept, err)
		}
	}
}
