package stale

import (
	"maps"
	"slices"
)

// Run is one execution of a cell.
type Run struct {
	// ID is the client's name for the cell. Without one, only what the cell stores is remembered.
	ID, Source string
	Count      int
}

// cell is the latest run of a cell, and its place. Its methods do nothing for nil.
type cell struct {
	Run
	// reads are in order, and hold only what the cell had not written itself. index finds them.
	reads  []read
	index  map[Object]int
	writes map[Object]*version
	// uses holds the reads that each write rests on, so that one stale statement does not outdate the others' work.
	uses map[Object]map[Object]bool
	// bound holds each variable that its statements read, with the id of the value, even if the cell set it itself.
	bound []source
	// previous is what the run before wrote. It is nil between runs.
	previous map[Object]*version
	// ifAbsent holds what it makes only if that does not exist.
	ifAbsent map[Object]bool
	// unmade is something that the cell made before, and then failed to.
	unmade *Object
	// caution is why it may not be safe to repeat, where only running it could tell.
	caution string
	// at is the tracker's clock when it began.
	at int
	// queried is set if it ran any SQL, and repeated if the rerun command ran it.
	queried, repeated bool

	// notebook is the one that last showed it, if any, and position its index there.
	notebook string
	position int
	deleted  bool
}

type read struct {
	Object
	*version
	// warned is set if the cell's output says that the object is out of date.
	warned bool
	// control is set if the cell shows a control for the variable, which is always current.
	control bool
	// moved is set once the cell that wrote this version has been moved below the reader.
	moved bool
}

func (c *cell) read(o Object, v *version) {
	if c == nil {
		return
	}
	if _, known := c.index[o]; known || c.writes[o] != nil && o.Kind != File {
		return
	}
	if c.index == nil {
		c.index = map[Object]int{}
	}
	c.index[o], c.reads = len(c.reads), append(c.reads, read{Object: o, version: v})
}

// use takes note of what a write of o rests on, through the cell's earlier writes. o itself is among from if it is changed in place.
func (c *cell) use(o Object, from []source) {
	if c == nil || len(from) == 0 && c.uses == nil {
		return
	}
	uses := map[Object]bool{}
	for _, s := range from {
		if maps.Copy(uses, c.uses[s.Object]); c.writes[s.Object] == nil || s.Kind == File {
			uses[s.Object] = true
		}
	}
	if c.uses == nil {
		c.uses = map[Object]map[Object]bool{}
	}
	c.uses[o] = uses
}

// undo hands on an earlier version. Unless that is the cell's own, it rests on nothing else that the cell has read.
func (c *cell) undo(o Object, earlier *version) {
	if c.uses == nil {
		c.uses = map[Object]map[Object]bool{}
	}
	if earlier.at < c.at {
		c.uses[o] = map[Object]bool{o: true}
	} else {
		delete(c.uses, o)
		for _, r := range c.reads {
			c.uses[o] = with(c.uses[o], r.Object)
		}
	}
	c.writes[o] = earlier
}

func (c *cell) cannotRemake(o Object) {
	if c != nil {
		c.ifAbsent = with(c.ifAbsent, o)
	}
}

// keep is for a write that found its work done. If this cell did that work, it still counts as the writer.
func (c *cell) keep(o Object, now *version) {
	if c != nil && c.writes[o] == nil && c.previous[o] != nil && now.holdsWorkOf(c) {
		c.writes[o] = c.previous[o]
	}
}

func (v *version) holdsWorkOf(c *cell) bool {
	for ; v != nil; v = v.base {
		if v.by == c {
			return true
		}
	}
	return false
}

// StartCell replaces what is known of a cell by what happens until end is called.
func (t *Tracker) StartCell(run Run) (end func(failed bool)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if run.ID == "" {
		return func(bool) {}
	}
	c := t.cells[run.ID]
	if c == nil {
		c = &cell{}
		t.cells[run.ID] = c
	}
	t.clock++
	*c = cell{Run: run, previous: c.writes, writes: map[Object]*version{}, at: t.clock, repeated: t.repeating == run.ID,
		notebook: c.notebook, position: c.position}
	t.cell, t.repeating = c, ""
	inTransaction := t.undo != nil
	return func(failed bool) { t.endCell(c, inTransaction, failed) }
}

func (t *Tracker) endCell(c *cell, wasInTransaction, failed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wasInTransaction {
		c.read(openTransaction, t.now(openTransaction))
	}
	if open := t.undo != nil; open != wasInTransaction {
		t.set(openTransaction, &version{id: uint64(rank(open))})
	}
	for o, v := range c.previous {
		if failed && c.writes[o] == nil && o.lasting() {
			if c.writes[o] = v; c.unmade == nil || compareObjects(o, *c.unmade) < 0 {
				c.unmade = &o
			}
		}
	}
	c.previous, t.cell = nil, nil
	t.clock++
}

// Delete takes note of cells that the user has deleted. They are kept, since that can be undone.
func (t *Tracker) Delete(ids []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Every cell of one Run All brings the same list, which may name a cell that was put back and has just run.
	listed := t.listedDeleted
	t.listedDeleted = nil
	if len(ids) > 0 {
		t.listedDeleted = map[string]bool{}
	}
	for _, id := range ids {
		t.listedDeleted[id] = true
		if c := t.cells[id]; c != nil && !listed[id] {
			c.deleted = true
		}
	}
}

// Caution has the rerun command ask before it repeats the running cell. what is a clause, such as "calls a model".
func (t *Tracker) Caution(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cell != nil {
		t.cell.caution = what
	}
}

// StartRerun announces that the next run of a cell is the rerun command's.
func (t *Tracker) StartRerun(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.repeating = id
}

// InRerun reports whether the rerun command is running a cell.
func (t *Tracker) InRerun() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cell != nil && t.cell.repeated
}

// MadeBefore reports whether the running cell wrote the object in its last run, and has not yet in this one.
func (t *Tracker) MadeBefore(o Object) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	o = o.canonical()
	return t.cell != nil && t.cell.previous[o] != nil && t.cell.writes[o] == nil
}

// Control takes note that the running cell shows a control for a variable, and so follows what that control sets.
func (t *Tracker) Control(variable string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c, o := t.cell, t.key(Object{Variable, variable}); c != nil {
		c.read(o, t.now(o))
		if i, read := c.index[o]; read {
			c.reads[i].control = true
		}
	}
}

func (c *cell) binds(o Object) bool {
	return slices.ContainsFunc(c.bound, func(s source) bool { return s.Object == o })
}

func (t *Tracker) followControls(o Object, old, now *version) {
	for _, c := range t.cells {
		if i, read := c.index[o]; read && c.reads[i].control && c.reads[i].id == old.id && !c.binds(o) {
			c.reads[i].version = now
		}
	}
}
