package stale

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// review compares what each cell of a notebook read with what the cells above it wrote.
type review struct {
	*Tracker
	nodes  []*node
	nodeOf map[*cell]*node
	// writers lists the cells that write each object, from the top.
	writers map[Object][]*node
	// settled is the position of an object's last writer that is not a late change. See isLateChange.
	settled    map[Object]int
	lastReader map[Object]int
}

// node is a cell in its place.
type node struct {
	*cell
	place Place
	rank  int
	// lost is set if it has not run in this kernel.
	lost   bool
	inputs []input

	judged bool
	// cause is why it is stale.
	cause string
	// overwritten is set if its output holds, but what it wrote has been undone.
	overwritten string
	note        string
	// impure is set if it rests on a table that had been changed by the cell itself or by one below. That is
	// usual while cleaning, so it is not stale, but the rerun command builds on it only after making it afresh.
	impure bool
}

// input is a read, with the version that it should have had.
type input struct {
	read
	want *version
	// from is the cell that gives that version, if any. restorable is set if running cells again brings it back.
	from       *node
	restorable bool
	// root is the change that has outdated it, however far back, if any has.
	root string
}

// review takes note of the cells' places, and judges them.
func (t *Tracker) review(nb Notebook) *review {
	// Clients do not send a blank cell, so no rerun could mend it. It is as good as deleted.
	nb.Cells = slices.DeleteFunc(slices.Clone(nb.Cells), func(p Place) bool { return strings.TrimSpace(p.Source) == "" })
	positions := make(map[*cell]int, len(nb.Cells))
	for i, place := range nb.Cells {
		if c := t.cells[place.ID]; c != nil {
			positions[c] = i
		}
	}
	for c, position := range positions {
		for i, r := range c.reads {
			writer, shown := positions[r.by]
			wasAbove := shown && c.notebook != "" && r.by.notebook == c.notebook && r.by.position < c.position
			c.reads[i].moved = r.moved || wasAbove && writer > position
		}
	}
	for _, c := range t.cells {
		if position, shown := positions[c]; shown {
			c.notebook, c.position, c.deleted = nb.Name, position, false
		} else if c.notebook != "" && c.notebook == nb.Name {
			c.deleted = true
		}
	}
	t.reviewed = t.clock
	return t.newReview(nb)
}

func (t *Tracker) newReview(nb Notebook) *review {
	r := &review{Tracker: t, nodeOf: map[*cell]*node{}, writers: map[Object][]*node{}, settled: map[Object]int{}, lastReader: map[Object]int{}}
	for _, place := range nb.Cells {
		r.add(place)
	}
	for o, writers := range r.writers {
		for _, n := range writers {
			if !r.isLateChange(n, o) {
				r.settled[o] = n.rank
			}
		}
	}
	for _, n := range r.nodes {
		for _, read := range n.reads {
			n.inputs = append(n.inputs, r.inputFor(n, read))
		}
	}
	for _, n := range r.nodes {
		r.breakCycles(n)
	}
	for _, n := range r.nodes {
		r.judgeCell(n)
		r.findOverwritten(n)
	}
	return r
}

func (r *review) add(place Place) {
	n := &node{cell: r.cells[place.ID], place: place, rank: len(r.nodes) + 1}
	if n.lost = n.cell == nil && place.Lost; n.lost {
		n.cell = &cell{Run: Run{ID: place.ID, Source: place.Source}}
	}
	if n.cell == nil || r.nodeOf[n.cell] != nil {
		return
	}
	r.nodes, r.nodeOf[n.cell] = append(r.nodes, n), n
	for o := range n.writes {
		r.writers[o] = append(r.writers[o], n)
	}
	for _, read := range n.reads {
		if n.writes[read.Object] == nil {
			r.lastReader[read.Object] = n.rank
		}
	}
}

// isLateChange reports whether a cell's write is meant for the cells above it, as when a row is corrected at the
// foot of the notebook: the user ran it by itself, no cell below reads it, and it does not follow from them.
func (r *review) isLateChange(n *node, o Object) bool {
	return n.place.Alone && !n.repeated && o.lasting() && n.writes[o].id != 0 && n.rank > r.lastReader[o] && r.lastReader[o] > 0 &&
		!slices.ContainsFunc(n.reads, func(read read) bool { return r.derivedFrom(o)(read.Object) })
}

// writerAbove returns the nearest cell above n that writes o, or nil.
func (r *review) writerAbove(n *node, o Object) *node {
	i, _ := slices.BinarySearchFunc(r.writers[o], n.rank, func(w *node, rank int) int { return w.rank - rank })
	if i == 0 {
		return nil
	}
	return r.writers[o][i-1]
}

// notAbove reports whether a version was written by n or by a cell below it.
func (r *review) notAbove(v *version, n *node) bool {
	writer := r.nodeOf[v.by]
	return writer != nil && writer.rank >= n.rank
}

// foreign reports whether a version came from a console or from another notebook.
func (r *review) foreign(v *version) bool {
	return v.by != nil && !v.by.deleted && r.nodeOf[v.by] == nil
}

// orphaned reports whether the cell that wrote a version is deleted, or writes the object no more.
func (r *review) orphaned(v *version, o Object) bool {
	return v.by != nil && (v.by.deleted || v.by.writes[o] == nil)
}

// before returns a version as it was before n and the cells below it changed it in place.
func (r *review) before(v *version, n *node) *version {
	for v.base != nil && r.notAbove(v, n) {
		v = v.base
	}
	return v
}

func (r *review) inputFor(n *node, read read) input {
	o, now := read.Object, r.now(read.Object)
	in := input{read: read, from: r.writerAbove(n, o)}
	writer := r.nodeOf[now.by]
	late := writer != nil && writer.rank > max(n.rank, r.settled[o]) && !r.orphaned(now, o)
	switch {
	case o.Kind == File:
		in.want = now
	case o.lasting() && n.writes[o] == nil && n.rank > r.settled[o] && (late || r.foreign(now)):
		in.want = now
	case in.from != nil:
		in.want, in.restorable = in.from.writes[o], in.from.canRemake(o)
	case o == LastResult || o == openTransaction:
		in.want = read.version
	default:
		// No cell above writes it, so it is as it was before this cell, or it is made only further down.
		in.version, in.want = r.before(read.version, n), r.before(now, n)
		switch {
		case !r.notAbove(in.want, n) || r.orphaned(in.want, o):
		case r.notAbove(in.version, n) && in.want.by != n.cell && in.id != 0 && in.want.id != 0:
			in.from = r.nodeOf[in.want.by]
		default:
			in.want = in.version
		}
	}
	return in
}

// canRemake reports whether running n, after the cells that it follows from, gives o as it first did.
func (n *node) canRemake(o Object) bool {
	i, inPlace := n.index[o]
	return !n.ifAbsent[o] && (!inPlace || !o.lasting() || n.inputs[i].restorable)
}

// breakCycles lets n rest on what it has read from a cell below that follows from n. No order would satisfy both.
func (r *review) breakCycles(n *node) {
	for i, in := range n.inputs {
		if in.from != nil && in.from.rank > n.rank && in.from.follows(n, map[*node]bool{}) {
			n.inputs[i].from, n.inputs[i].want = nil, in.version
			n.note = fmt.Sprintf("it reads %s, which a cell below makes from this cell's work", r.spell(in.Object))
		}
	}
}

func (n *node) follows(origin *node, seen map[*node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	seen[n] = true
	return n == origin || slices.ContainsFunc(n.inputs, func(in input) bool { return in.from.follows(origin, seen) })
}

func (r *review) judgeCell(n *node) {
	if n.judged {
		return
	}
	n.judged = true
	var indirect string
	for i := range n.inputs {
		in := &n.inputs[i]
		if in.id != in.want.id {
			in.root = r.difference(n, *in)
			n.cause = cmp.Or(n.cause, in.root)
		} else if n.note == "" {
			n.note = r.noteOn(n, *in)
		}
		if in.from == nil {
			continue
		}
		r.judgeCell(in.from)
		n.impure = n.impure || in.from.impure
		if in.root = cmp.Or(in.root, r.inherited(*in)); in.root != "" {
			indirect = cmp.Or(indirect, through(r.spell(in.Object), in.root))
		}
	}
	if n.cause == "" && n.unmade != nil {
		n.cause = "it failed before it wrote " + r.spell(*n.unmade).String()
	}
	n.cause = cmp.Or(n.cause, r.changedByControl(n.cell), indirect)
}

// changedByControl is for a cell that sets a variable and then reads it. It returns the change since, or "".
func (t *Tracker) changedByControl(c *cell) string {
	for _, s := range c.bound {
		if v := c.writes[s.Object]; v != nil && v.manual && v.id != s.ID {
			return t.change(s.Object, v)
		}
	}
	return ""
}

// inherited returns the change that has outdated what an input's writer made it from, or "".
func (r *review) inherited(in input) string {
	writer := in.from
	if writer.unmade != nil && in.want.at < writer.at {
		return "the cell that writes " + r.spell(in.Object).String() + " has failed"
	}
	for _, own := range writer.inputs {
		if own.root != "" && (writer.uses[in.Object][own.Object] || own.Kind == Setting) {
			return own.root
		}
	}
	return ""
}

// difference is for a cell that did not read the version that it should have. It returns why that makes it stale, or "".
func (r *review) difference(n *node, in input) string {
	name := r.spell(in.Object).String()
	v, ahead, changedBelow := in.version, false, false
	for v.id != in.want.id && v.base != nil && !in.moved && !r.orphaned(v, in.Object) && (r.notAbove(v, n) || r.foreign(v)) {
		ahead = ahead || r.notAbove(v, n)
		changedBelow = changedBelow || r.notAbove(v, n) && v.by != n.cell
		v = v.base
	}
	impure, changes := ahead && in.restorable, n.writes[in.Object] != nil
	switch {
	case v.id == in.want.id && (!impure || !n.repeated):
		if n.impure = n.impure || impure; changedBelow && !changes {
			n.note = "it ran after a cell below had changed " + name
		}
		return ""
	// A table that cannot be made afresh is only ever added to, so one change does not outdate the next.
	case in.from != nil && !in.restorable && changes && in.Kind == Table && r.now(in.Object).holdsWorkOf(n.cell):
		return ""
	case in.Object == LastResult:
		return changedLast
	case in.want.at > n.at:
		return r.change(in.Object, in.want)
	case r.orphaned(v, in.Object):
		return name + " was changed by code that is gone"
	case r.notAbove(in.version, n):
		return name + " was changed by a cell further down"
	default:
		return name + " is not as the cells above leave it"
	}
}

// noteOn says what a reader should know of an input that no rerun would change.
func (r *review) noteOn(n *node, in input) string {
	o, now := in.Object, r.now(in.Object)
	if !o.lasting() || in.id == 0 || n.writes[o] != nil {
		return ""
	}
	name, writer := r.spell(o).String(), r.nodeOf[now.by]
	switch {
	case in.from == nil && r.orphaned(in.version, o):
		return "no cell makes " + name + " any more"
	case in.from != nil && in.from.rank > n.rank:
		return "it reads " + name + ", which only a cell below makes"
	case now.id != in.id && writer != nil && writer.rank > n.rank && writer.place.Alone && !writer.repeated:
		return "a cell below has since changed " + name
	case now.id == in.id && !in.warned && !in.restorable && r.judge(o).change != "":
		return name + " is out of date: " + r.cause(r.judge(o))
	}
	return ""
}

// findOverwritten finds a write that a cell above has undone by running later, as a second load undoes cleaning.
func (r *review) findOverwritten(n *node) {
	var undone []Object
	for o := range n.writes {
		now, writers := r.now(o), r.writers[o]
		writer := r.nodeOf[now.by]
		if o.Kind != File && o != LastResult && writer != nil && writer.rank < n.rank && now.at > n.at &&
			now.id != writers[len(writers)-1].writes[o].id && !now.holdsWorkOf(n.cell) {
			undone = append(undone, o)
		}
	}
	if len(undone) > 0 {
		n.overwritten = "a cell above has since replaced " + r.spell(slices.MinFunc(undone, compareObjects)).String()
	}
}
