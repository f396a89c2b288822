// Package eval scores the agent, and a single-shot baseline, on questions with gold SQL.
package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/data/load"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/textfile"
	"scaup/internal/text/suggest"
)

const questionsFile, notesFile = "questions.jsonl", "notes.json"

// Database is a folder with a CSV file for each table, notes on them, and questions.
type Database struct {
	Name      string
	Questions []Question
	dir       string
	notes     notes
}

type notes struct {
	// Columns holds descriptions by table and column.
	Columns  map[string]map[string]string `json:"columns"`
	Glossary string                       `json:"glossary"`
}

// Question is answered rightly by a result that matches that of any of its gold queries.
type Question struct {
	ID      string   `json:"id"`
	Text    string   `json:"question"`
	GoldSQL []string `json:"gold_sql"`
}

// Read reads the databases in dir, or dir itself if it is one. If names is not empty, it reads only those.
func Read(dir string, names []string) ([]Database, error) {
	dirs, err := databaseDirs(dir)
	if err != nil {
		return nil, err
	}
	var known []string
	var databases []Database
	for _, dir := range dirs {
		name := filepath.Base(dir)
		if known = append(known, name); len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		d := Database{Name: name, dir: dir}
		if err := errors.Join(d.readQuestions(), d.readNotes()); err != nil {
			return nil, err
		}
		databases = append(databases, d)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no database %s.%s", dir, name, suggest.Hint(name, known))
		}
	}
	return databases, nil
}

func databaseDirs(dir string) (dirs []string, err error) {
	isDatabase := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, questionsFile))
		return err == nil
	}
	if isDatabase(dir) {
		return []string{dir}, nil
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isDatabase(path) {
			dirs = append(dirs, path)
		}
	}
	if err == nil && len(dirs) == 0 {
		err = fmt.Errorf("neither %s nor a folder in it has a %s", dir, questionsFile)
	}
	return dirs, err
}

func (d *Database) readQuestions() error {
	path := filepath.Join(d.dir, questionsFile)
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		q := Question{ID: fmt.Sprintf("%s-%d", d.Name, i+1)}
		if err := json.Unmarshal([]byte(line), &q); err != nil || q.Text == "" || len(q.GoldSQL) == 0 {
			return fmt.Errorf(`%s, line %d: expected JSON such as {"question": "How many?", "gold_sql": ["SELECT 1"]}`, path, i+1)
		}
		d.Questions = append(d.Questions, q)
	}
	if len(d.Questions) == 0 {
		return fmt.Errorf("%s has no questions", path)
	}
	return nil
}

func (d *Database) readNotes() error {
	path := filepath.Join(d.dir, notesFile)
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), &d.notes); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Sample keeps the n questions whose ids have the lowest hashes: the same ones on every run, chosen by nobody.
func (d *Database) Sample(n int) {
	slices.SortStableFunc(d.Questions, func(a, b Question) int {
		x, y := sha256.Sum256([]byte(a.ID)), sha256.Sum256([]byte(b.ID))
		return bytes.Compare(x[:], y[:])
	})
	d.Questions = d.Questions[:min(n, len(d.Questions))]
}

// load does what a user would: %load for each file, and COMMENT ON for each described column.
func (d *Database) load(ctx context.Context, db *duck.DB) error {
	entries, err := os.ReadDir(d.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); strings.EqualFold(ext, ".csv") && !strings.HasPrefix(entry.Name(), ".") {
			options := load.Options{Table: strings.TrimSuffix(entry.Name(), ext)}
			if _, err := load.Load(ctx, db, filepath.Join(d.dir, entry.Name()), options); err != nil {
				return err
			}
		}
	}
	for table, columns := range d.notes.Columns {
		for column, note := range columns {
			if note == "" {
				continue
			}
			comment := fmt.Sprintf("COMMENT ON COLUMN %s.%s IS %s", sqltext.Ident(table), sqltext.Ident(column), sqltext.Literal(note))
			if err := db.Exec(ctx, comment); err != nil {
				return fmt.Errorf("%s describes %s.%s: %w", filepath.Join(d.dir, notesFile), table, column, err)
			}
		}
	}
	return nil
}
