// Package stale knows what each table and cell was made from, and so which of them are out of date. It runs no SQL.
//
// Each write gives an object a new version. A version's id is a hash of how it was made, so making the same thing
// again changes nothing. A stored table is out of date when one of its sources has another id now. A cell is judged
// the same way, unless its place in a notebook is known: then it must follow from the cells above it.
package stale

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sys/folder"
)

// Kind is a kind of Object. Sessions store these words.
type Kind string

// The kinds of Object.
const (
	// Table is a view too.
	Table    Kind = "table"
	Macro    Kind = "macro"
	Variable Kind = "variable"
	// File is a local path or a glob.
	File    Kind = "file"
	Setting Kind = "setting"
	// Database is what an alias is attached to.
	Database Kind = "database"
	// Python is a global name of the Python process.
	Python Kind = "python"

	lastResult  Kind = "last result"
	transaction Kind = "transaction"
)

// Object is something that can be read and written. A table has one name, however a statement reaches it.
type Object struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// TempPrefix starts the name of a temporary table.
const TempPrefix = "temp."

var (
	// LastResult is _, which every shown result replaces.
	LastResult = Object{lastResult, "_"}
	// SearchPath decides which table a bare name finds.
	SearchPath = Object{Setting, "search_path"}
	// openTransaction ties together the cells from a BEGIN to its end.
	openTransaction = Object{transaction, "the transaction"}
)

func (o Object) String() string {
	switch o.Kind {
	case Variable:
		return "$" + o.Name
	case Python:
		return "Python's " + o.Name
	case Macro, Setting, Database:
		return "the " + string(o.Kind) + " " + o.Name
	default:
		return o.Name
	}
}

// canonical is equal for all spellings of an object.
func (o Object) canonical() Object {
	switch o.Kind {
	case Python:
		return o
	case File:
		path, _ := filepath.Abs(folder.ExpandTilde(o.Name, os.Getenv)) // With no working folder, no file is found.
		return Object{File, path}
	default:
		return Object{o.Kind, sql.Fold(o.Name)}
	}
}

// lasting reports whether the object holds a value that outlives the cell, and that only cells change.
func (o Object) lasting() bool { return o.stored() || o.Kind == Variable || o.Kind == Python }

// stored reports whether the object is in the database, and so is saved and rolled back with it.
func (o Object) stored() bool { return o.Kind == Table || o.Kind == Macro }

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
}

// version is one state of an object. It never changes.
type version struct {
	// id is 0 if the object does not exist.
	id      uint64
	sources []source
	// queries is the SQL that gave it its columns, nearest first.
	queries []string
	// by is the cell that wrote it, if any, and base is what that cell started from if it read the object first.
	by   *cell
	base *version
	// at is the tracker's clock when it was written.
	at int
	// assumed is set if the object was there before anything wrote it.
	assumed bool
	// manual is set if it holds a change that came from no cell.
	manual bool
}

var absent = &version{}

// source is a version that another was made from.
type source struct {
	Object
	ID uint64 `json:"id,string"`
	// Edit is set if it served to change the table and not to make it.
	Edit bool `json:"edit,omitempty"`
}

// hash is never 0. Sessions store its results, so it cannot change.
func hash(text string, ids ...uint64) uint64 {
	data := make([]byte, 0, len(text)+8*len(ids))
	for _, id := range ids {
		data = binary.BigEndian.AppendUint64(data, id)
	}
	sum := sha256.Sum256(append(data, text...))
	return binary.BigEndian.Uint64(sum[:]) | 1
}
