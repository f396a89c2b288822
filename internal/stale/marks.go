package stale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Notebook is the code cells of a notebook in their order, as a client shows them now.
type Notebook struct {
	// Name tells apart notebooks that share a kernel.
	Name  string  `json:"name"`
	Cells []Place `json:"cells"`
}

// Place is one cell of a Notebook.
type Place struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	// Alone is set if the user last ran it by itself, and not among other cells.
	Alone bool `json:"alone"`
	// Lost is set if it must run again because the kernel that ran it is gone.
	Lost bool `json:"lost"`
}

// Mark says what is wrong with a cell's output.
type Mark struct {
	Run
	// Cause is a clause, such as "sales has changed".
	Cause string
	// Stale is set if running cells again would mend it. Otherwise the mark is only a note.
	Stale bool
}

// Marks judges the cells of a notebook by the cells above them.
func (t *Tracker) Marks(nb Notebook) []Mark {
	t.CheckFiles()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.review(nb).marks()
}

// AllMarks judges every cell but the running one. Those of nb are judged by their place, and others by the present data.
func (t *Tracker) AllMarks(nb Notebook) []Mark {
	t.CheckFiles()
	t.mu.Lock()
	defer t.mu.Unlock()
	// The client may not have told of edits since, but a cell that has run since is as it ran.
	var places []Place
	for _, place := range nb.Cells {
		if c := t.cells[place.ID]; c != nil && !c.deleted && c != t.cell {
			if c.at > t.reviewed {
				place.Source, place.Alone = c.Source, false
			}
			places = append(places, place)
		}
	}
	r := t.newReview(Notebook{nb.Name, places})
	marks := r.marks()
	for _, c := range slices.SortedFunc(maps.Values(t.cells), func(a, b *cell) int { return a.at - b.at }) {
		if c.deleted || c == t.cell || r.nodeOf[c] != nil {
			continue
		}
		if cause := t.changeSince(c); cause != "" {
			marks = append(marks, Mark{c.Run, cause, true})
		}
	}
	return marks
}

// changeSince judges a cell whose place is not known.
func (t *Tracker) changeSince(c *cell) string {
	for _, r := range c.reads {
		now, own := t.now(r.Object), c.writes[r.Object]
		found := t.judge(r.Object)
		switch {
		case r.Object == SearchPath, r.Object == openTransaction, r.Kind == Database && now.id == 0:
			continue
		case r.Object == LastResult:
			if r.by != nil && r.by != c && r.by.writes[LastResult] != nil && r.by.writes[LastResult].id != r.id {
				return changedLast
			}
			found = t.judgeSources(r.sources)
		case own != nil && r.Kind != File:
			if now.id != own.id && !now.holdsWorkOf(c) {
				return t.change(r.Object, now)
			}
		case now.id != r.id:
			return t.change(r.Object, now)
		}
		if found.change != "" && !t.feedsBack(c, r.Object) {
			return through(t.spell(r.Object), found.change)
		}
	}
	return t.changedByControl(c)
}

const changedLast = "the result that was read as _ has changed"

func through(o Object, change string) string {
	return fmt.Sprintf("it reads %s, and %s", o, change)
}

// feedsBack reports whether an object that a cell read was made from one that the cell then changed.
func (t *Tracker) feedsBack(c *cell, read Object) bool {
	for written := range c.writes {
		if t.derivedFrom(written)(read) {
			return true
		}
	}
	return false
}

func (r *review) marks() []Mark {
	var marks []Mark
	for _, n := range r.nodes {
		if cause := n.staleCause(); cause != "" || n.note != "" {
			marks = append(marks, Mark{n.Run, cmp.Or(cause, n.note), cause != ""})
		}
	}
	return marks
}

func (n *node) staleCause() string {
	switch {
	case n.lost:
		return ""
	case n.edited():
		return "the cell has been edited since it ran"
	default:
		return cmp.Or(n.cause, n.overwritten)
	}
}

func (n *node) edited() bool { return strings.TrimSpace(n.place.Source) != strings.TrimSpace(n.Source) }
