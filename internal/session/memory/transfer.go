package memory

import (
	"context"
	"fmt"
	"path/filepath"

	"scaup/internal/session/store"
	"scaup/internal/sys/textfile"
)

const maxImportMiB = 64

// Export writes global memory to a file and returns the number of entries.
func (m *Memory) Export(path string) (int, error) {
	if filepath.Ext(path) != ".json" {
		// A mistyped name must not replace a notebook or a table.
		return 0, fmt.Errorf("the name of a memory file ends in .json, as in %s.json", path)
	}
	if _, err := store.Read[entries](path); err != nil {
		return 0, fmt.Errorf("%s exists and cannot be read as a memory file, so it was left as it is. Choose another name", path)
	}
	list, err := store.Read[entries](m.globalPath())
	if err != nil {
		return 0, err
	}
	return len(list.Items), store.Write(path, list)
}

// Import adds the entries of an exported file to global memory, all or none. It returns how many
// were new and how many were there already.
func (m *Memory) Import(ctx context.Context, path string) (added, known int, err error) {
	text, err := textfile.ReadUpTo(path, maxImportMiB)
	if err != nil {
		return 0, 0, err
	}
	file, err := store.Decode[entries](path, []byte(text))
	if err != nil {
		return 0, 0, err
	}
	if added, err = m.AddAll(ctx, file.Items, true); err != nil {
		return 0, 0, fmt.Errorf("nothing was imported from %s: %w", path, err)
	}
	return added, len(file.Items) - added, nil
}

// AddAll stores entries under new ids, all or none, and returns how many were new.
func (m *Memory) AddAll(ctx context.Context, batch []Entry, global bool) (added int, err error) {
	err = m.update(ctx, global, func(list *entries, prefix string) error {
		before := len(list.Items)
		for i, e := range batch {
			e, err := e.clean()
			if err == nil {
				_, err = insert(list, prefix, e)
			}
			if err != nil {
				return fmt.Errorf("entry %d: %w", i+1, err)
			}
		}
		added = len(list.Items) - before
		return nil
	})
	return added, err
}
