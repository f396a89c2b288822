package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASecondHolderIsToldOfTheFirst(t *testing.T) {
	dir := t.TempDir()
	first, err := Hold(dir)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Hold(dir)
	if inUse, ok := errors.AsType[InUseError](err); !ok || !strings.Contains(inUse.Holder, fmt.Sprint("process ", os.Getpid())) {
		t.Fatalf("got %v", err)
	}
	if err := first.Release(); err != nil {
		t.Fatal(err)
	}
	if _, err := Hold(dir); err != nil {
		t.Fatal(err)
	}
}

func TestSweepRemovesOnlyAbandonedTemporaryFolders(t *testing.T) {
	parent := t.TempDir()
	held := map[string]*Held{}
	for _, name := range []string{tempPrefix + "live", tempPrefix + "dead", "durable"} {
		dir := filepath.Join(parent, name)
		err := os.MkdirAll(filepath.Join(dir, "work"), 0o700)
		if err == nil {
			held[name], err = Hold(dir)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(held[tempPrefix+"dead"].Release(), held["durable"].Release()); err != nil {
		t.Fatal(err)
	}
	sweep(parent)
	for name, h := range held {
		if _, err := os.Stat(h.Dir); (err != nil) != (name == tempPrefix+"dead") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
