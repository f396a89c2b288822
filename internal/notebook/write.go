package notebook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/uuid"

	"scaup/internal/sys/folder"
)

// Cells have had ids since nbformat 4.5, and may not have them before it.
const minorWithIDs = 5

// Write replaces the file at path in one step, so that a reader sees the old notebook or the new one.
func (nb *Notebook) Write(path string) error {
	if err := CheckDestination(path); err != nil {
		return err
	}
	data, err := nb.encode()
	if err != nil {
		return err
	}
	return folder.WriteFile(path, data, 0o666)
}

// CheckDestination refuses a path that Write could not use, which is worth knowing before a long run.
func CheckDestination(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write to %s, which is not a regular file", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s, because there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

// encode lays the JSON out as Jupyter does: sorted keys, an indent of one, no needless escapes.
func (nb *Notebook) encode() ([]byte, error) {
	cells := make([]map[string]any, len(nb.Cells))
	seen, validID := map[string]bool{}, regexp.MustCompile(`^[\w-]{1,64}$`)
	for i, cell := range nb.Cells {
		cells[i] = cell.encode()
		if nb.minor >= minorWithIDs {
			id, _ := cells[i]["id"].(string)
			// A new id comes from the cell, so that two runs write the same one.
			for !validID.MatchString(id) || seen[id] {
				id = uuid.NewSHA1(uuid.Nil, []byte(id+cell.Source)).String()
			}
			cells[i]["id"], seen[id] = id, true
		}
	}
	fields := maps.Clone(nb.fields)
	fields["cells"], fields["nbformat_minor"] = cells, nb.minor
	fields["metadata"] = withoutTransient(nb.Metadata, "orig_nbformat", "orig_nbformat_minor", "signature")

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(fields)
	return out.Bytes(), err
}

func (c *Cell) encode() map[string]any {
	fields := maps.Clone(object(c.fields))
	fields["cell_type"], fields["metadata"] = c.Type, withoutTransient(c.Metadata, "trusted")
	if c.known() {
		fields["source"] = splitLines(c.Source)
	}
	if c.Type == Code {
		fields["outputs"], fields["execution_count"] = append([]Output{}, c.Outputs...), nil
		if c.Count > 0 {
			fields["execution_count"] = c.Count
		}
	}
	return fields
}

// withoutTransient copies metadata, less the keys that nbformat never writes to a file.
func withoutTransient(metadata map[string]any, keys ...string) map[string]any {
	kept := maps.Clone(object(metadata))
	for _, key := range keys {
		delete(kept, key)
	}
	return kept
}
