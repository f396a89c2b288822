// Package memory keeps what the agent should know in later questions: facts and context for one
// session, and preferences and decisions for all of them.
package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"scaup/internal/session/store"
)

// Categories. Fact and Context belong to a session; Preference and Decision may outlive it.
const (
	Fact       = "fact"
	Context    = "context"
	Preference = "preference"
	Decision   = "decision"
)

// Origins say whose words an entry holds.
const (
	UserStated = "user-stated"
	Derived    = "derived"
)

const (
	sessionPrefix = "m"
	globalPrefix  = "g"
	maxEntryChars = 1000
	maxEntries    = 10_000
)

// Entry is one remembered statement.
type Entry struct {
	ID       string    `json:"id"`
	Text     string    `json:"text"`
	Category string    `json:"category"`
	Origin   string    `json:"origin"`
	Created  time.Time `json:"created"`
}

// Key implements store.Keyed.
func (e Entry) Key() string { return e.ID }

// Scope is "global" or "session".
func (e Entry) Scope() string {
	if isGlobal(e.ID) {
		return "global"
	}
	return "session"
}

func isGlobal(id string) bool { return strings.HasPrefix(id, globalPrefix) }

// outlivesSession reports whether the entry is of a kind that holds across sessions.
func (e Entry) outlivesSession() bool { return e.Category == Preference || e.Category == Decision }

// clean puts the text on one line, so that it cannot pose as further entries in a prompt, and checks the fields.
func (e Entry) clean() (Entry, error) {
	e.Text = strings.Join(strings.Fields(e.Text), " ")
	if e.Created.IsZero() {
		e.Created = time.Now().UTC().Truncate(time.Second)
	}
	switch chars := utf8.RuneCountInString(e.Text); {
	case chars == 0:
		return e, errors.New("there is no text to remember")
	case chars > maxEntryChars:
		return e, fmt.Errorf("a memory holds at most %d characters, and this has %d. Shorten it, or attach it as a file", maxEntryChars, chars)
	case !slices.Contains([]string{Fact, Context, Preference, Decision}, e.Category):
		return e, fmt.Errorf("unknown category %q: use fact, context, preference or decision", e.Category)
	case e.Origin != UserStated && e.Origin != Derived:
		return e, fmt.Errorf("unknown origin %q: use user-stated or derived", e.Origin)
	}
	return e, nil
}

// Change reports what storing an entry did.
type Change struct {
	Entry Entry
	// Known means that the same text was there already.
	Known bool
	// Replaced is the entry that this one corrects, if any.
	Replaced *Entry
}

func (c Change) String() string {
	if c.Known {
		return fmt.Sprintf("Already in %s memory as %s: %s", c.Entry.Scope(), c.Entry.ID, c.Entry.Text)
	}
	text := fmt.Sprintf("Kept in %s memory as %s (%s): %s", c.Entry.Scope(), c.Entry.ID, c.Entry.Origin, c.Entry.Text)
	if c.Replaced != nil {
		text += fmt.Sprintf("\nIt replaces %s: %s", c.Replaced.ID, c.Replaced.Text)
	}
	return text
}

type entries = store.List[Entry]

// insert adds e unless its text is there. Only equal text counts: similar text may differ in the number that matters.
func insert(list *entries, prefix string, e Entry) (Change, error) {
	for i, old := range list.Items {
		if !strings.EqualFold(strings.TrimSuffix(old.Text, "."), strings.TrimSuffix(e.Text, ".")) {
			continue
		}
		if e.Origin == UserStated {
			list.Items[i].Origin = UserStated
		}
		return Change{Entry: list.Items[i], Known: true}, nil
	}
	if len(list.Items) >= maxEntries {
		return Change{}, fmt.Errorf("memory is full at %d entries. Remove some with %%memory forget", maxEntries)
	}
	e.ID = list.NextID(prefix)
	list.Items = append(list.Items, e)
	return Change{Entry: e}, nil
}
