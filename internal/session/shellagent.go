package session

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"scaup/internal/answer"
	"scaup/internal/session/memory"
	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

// shellAgentManifest is the first file in an archive of shell-agent-v2.
type shellAgentManifest struct {
	SchemaVersion int `json:"schema_version"`
	Session       struct {
		Title   string `json:"title"`
		Private bool   `json:"private"`
	} `json:"session"`
}

// restore converts the archive. Its summaries are a cache with keys of its own, and are made again when needed.
func (manifest shellAgentManifest) restore(h Home, z *zip.Reader, dir string) (*Session, error) {
	var chat shellAgentChat
	if err := readJSON(z, "chat.json", &chat); err != nil {
		return nil, err
	}
	s := h.blank()
	s.held = &folder.Held{Dir: dir}
	err := s.meta.Update(func(m *meta) error {
		m.Title, m.Private = cmp.Or(manifest.Session.Title, chat.Title), manifest.Session.Private || chat.Private
		return nil
	})
	if err != nil {
		return nil, err
	}
	newIDs, err := s.convertObjects(z)
	if err != nil {
		return nil, err
	}
	for _, turn := range chat.turns(newIDs) {
		s.record.add(recordLine{Turn: &turn})
	}
	database := ignoreMissing(copyFile(z, "analysis.duckdb", filepath.Join(dir, databaseFile)))
	return s, errors.Join(database, s.convertFindings(z), s.convertMemory(z), restoreWork(z, dir))
}

func readJSON(z *zip.Reader, name string, into any) error {
	text, err := fs.ReadFile(z, name)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// maxConverted bounds each list of a foreign archive, whose own limits are far lower.
const maxConverted = 2000

// readList reads a JSON array that the archive may lack.
func readList[T any](z *zip.Reader, name string) ([]T, error) {
	var list []T
	err := ignoreMissing(readJSON(z, name, &list))
	if len(list) > maxConverted {
		return nil, fmt.Errorf("%s has %d entries, and the limit is %d", name, len(list), maxConverted)
	}
	return list, err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// convertObjects returns the new id of each object by its old one.
func (s *Session) convertObjects(z *zip.Reader) (map[string]string, error) {
	index, err := readList[struct {
		ID   string `json:"id"`
		Type string `json:"type"`
		Name string `json:"orig_name"`
	}](z, "objects/index.json")
	if err != nil {
		return nil, err
	}
	kinds := map[string]string{"report": KindReport, "blob": KindFile}
	newIDs := map[string]string{}
	for _, old := range index {
		if newIDs[old.ID] != "" {
			continue
		}
		data, err := fs.ReadFile(z, "objects/data/"+old.ID)
		if err != nil {
			return nil, fmt.Errorf("reading an object: %w", err)
		}
		o, err := s.AddObject(cmp.Or(old.Name, old.ID), cmp.Or(kinds[old.Type], KindAttachment), data)
		if err != nil {
			return nil, err
		}
		newIDs[old.ID] = o.ID
	}
	return newIDs, nil
}

func (s *Session) convertFindings(z *zip.Reader) error {
	found, err := readList[struct {
		Content string   `json:"content"`
		Tags    []string `json:"tags"`
		Created string   `json:"created_at"`
		Source  string   `json:"source"`
	}](z, "findings.json")
	if err != nil {
		return err
	}
	return s.findings.Update(func(list *store.List[Finding]) error {
		for _, old := range found {
			f := answer.Finding{Version: store.Version, ID: list.NextID(findingPrefix), Content: old.Content,
				Severity: answer.Severities[0], Source: cmp.Or(old.Source, "shell-agent")}
			for _, tag := range old.Tags {
				if slices.Contains(answer.Severities, strings.ToLower(tag)) {
					f.Severity = strings.ToLower(tag)
				} else {
					f.Tags = append(f.Tags, tag)
				}
			}
			created, err := time.Parse(time.RFC3339, old.Created)
			if err != nil {
				created = now()
			}
			list.Items = append(list.Items, Finding{f, created})
		}
		return nil
	})
}

// convertMemory marks every entry as derived: that program stores a model's wording, even of what the user said.
func (s *Session) convertMemory(z *zip.Reader) error {
	found, err := readList[struct {
		Fact     string    `json:"fact"`
		Category string    `json:"category"`
		Created  time.Time `json:"created_at"`
	}](z, "session_memory.json")
	if err != nil {
		return err
	}
	entries := make([]memory.Entry, len(found))
	for i, old := range found {
		entries[i] = memory.Entry{Text: old.Fact, Category: memory.Fact, Origin: memory.Derived, Created: old.Created}
		if old.Category == memory.Context {
			entries[i].Category = memory.Context
		}
	}
	if _, err := s.Memory.AddAll(context.Background(), entries, false); err != nil {
		return fmt.Errorf("session_memory.json, %w", err)
	}
	return nil
}
