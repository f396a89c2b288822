package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestADraftRemovesThoseOfDeadProcessesOnly(t *testing.T) {
	dir := t.TempDir()
	live, err := NewDraft(filepath.Join(dir, "live"), 0o600)
	check(t, err)
	dead, err := NewDraft(filepath.Join(dir, "dead"), 0o600)
	check(t, err)
	check(t, errors.Join(dead.Close(), dead.held.Release()))
	// This one died before it could take its lock.
	early, past := filepath.Join(dir, tempPrefix+"early"), time.Now().Add(-2*setUpTime)
	check(t, errors.Join(os.Mkdir(early, 0o700), os.Chtimes(early, past, past)))

	check(t, WriteFile(filepath.Join(dir, "next"), nil, 0o600))
	check(t, live.Publish())
	live.Discard()
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || entries[0].Name() != "live" || entries[1].Name() != "next" {
		t.Error(entries)
	}
}

func TestWriteFileKeepsLinksAndNeverWidensPermissions(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	check(t, errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Chmod(file, 0o640), os.Symlink(file, link)))
	for _, c := range []struct{ mode, want fs.FileMode }{{0o666, 0o640}, {0o600, 0o600}} {
		check(t, WriteFile(link, []byte("new"), c.mode))
		info, err := os.Stat(file)
		check(t, err)
		if data, _ := os.ReadFile(file); string(data) != "new" || info.Mode().Perm() != c.want {
			t.Errorf("%s, %v", data, info.Mode())
		}
	}
}
