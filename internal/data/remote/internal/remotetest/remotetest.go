// Package remotetest connects the tests of an engine to a real DuckDB.
package remotetest

import (
	"strings"
	"testing"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

// Notebook is a connection named lake, and the database that takes its results.
type Notebook struct {
	*remote.Connection
	DB *duck.DB
}

// Connect connects, with variables such as A=b for the environment, until the test ends.
func Connect(t testing.TB, driver remote.Driver, url string, variables ...string) Notebook {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	engines := remote.New([]remote.Driver{driver}, t.TempDir(), Getenv(variables...))
	t.Cleanup(func() {
		engines.Close()
		_ = db.Close()
	})
	c, _, err := engines.Connect(t.Context(), "lake", url)
	if err != nil {
		t.Fatal(err)
	}
	return Notebook{c, db}
}

// Pull saves the result of remoteSQL as the table pulled, and returns the one value of localSQL.
func (n Notebook) Pull(t testing.TB, remoteSQL, localSQL string) (string, error) {
	if _, err := n.Save(t.Context(), n.DB, remote.Statement{SQL: remoteSQL}, "pulled"); err != nil {
		return "", err
	}
	found, err := n.DB.Query(t.Context(), localSQL)
	if err != nil {
		return "", err
	}
	return found.Cells[0][0].Text, nil
}

// Getenv reads variables such as A=b.
func Getenv(variables ...string) func(string) string {
	return func(name string) string {
		for _, variable := range variables {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// Says reports whether there is an error with text in its message.
func Says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }
