package stale

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// Tracker follows one database. It is safe for concurrent use.
type Tracker struct {
	mu sync.Mutex
	// The keys of all maps are canonical. spellings holds the names as people wrote them.
	current   map[Object]*version
	spellings map[Object]string
	// settings are those that have been set. Any query may depend on them.
	settings []Object
	files    map[Object]fileState
	// used holds each object that has been a source, and verdicts what is known to follow from the sources.
	used     map[Object]bool
	verdicts map[Object]verdict
	// restingOn holds, for each object, those whose verdicts fall when it changes.
	restingOn map[Object]map[Object]bool
	// undo is nil outside a transaction.
	undo map[Object]*version
	// clock ticks with each change that could alter a mark, and unknownWrites with each that could alter anything.
	clock         int
	unknownWrites uint64
	unsaved       bool

	cells map[string]*cell
	// listedDeleted holds the ids that the last call of Delete named.
	listedDeleted map[string]bool
	// reviewed is the clock when a client last told of its cells.
	reviewed int
	// repeating is the id of the cell that the rerun command is about to run.
	repeating string
	cell      *cell
	step      *step
}

// New returns the tracker of a database about which nothing is known.
func New() *Tracker {
	return &Tracker{current: map[Object]*version{}, spellings: map[Object]string{}, files: map[Object]fileState{},
		used: map[Object]bool{}, verdicts: map[Object]verdict{}, restingOn: map[Object]map[Object]bool{},
		cells: map[string]*cell{}}
}

func (t *Tracker) key(o Object) Object {
	key := o.canonical()
	if key != o {
		t.spellings[key] = o.Name
	}
	return key
}

func (t *Tracker) spell(key Object) Object {
	if name, differs := t.spellings[key]; differs {
		key.Name = name
	}
	return key
}

func (t *Tracker) now(o Object) *version {
	if v := t.current[o]; v != nil {
		return v
	}
	return absent
}

// Clock changes whenever a mark may have.
func (t *Tracker) Clock() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clock
}

// Exists reports whether the object has been written, and not dropped since.
func (t *Tracker) Exists(o Object) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	v := t.now(o.canonical())
	return v.id != 0 && !v.assumed
}

// Assume takes note of a table that may have been there from the start, so that dropping it counts as a change.
func (t *Tracker) Assume(o Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if o = t.key(o); t.current[o] == nil {
		t.current[o] = &version{id: hash(o.Name), assumed: true}
	}
}

// Fingerprint is the same for as long as a query that reads these objects gives the same rows.
func (t *Tracker) Fingerprint(objects []Object) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	ids := []uint64{t.unknownWrites}
	for _, s := range t.versionsOf(objects) {
		// An object that is absent is only one that could hide another.
		if s.ID != 0 && s.Object != LastResult {
			ids = append(ids, s.ID)
		}
	}
	return hash("", t.withSettings(ids)...)
}

// withSettings leaves out the search path, whose effect is in the names of the tables.
func (t *Tracker) withSettings(ids []uint64) []uint64 {
	for _, setting := range t.settings {
		if setting != SearchPath {
			ids = append(ids, t.now(setting).id)
		}
	}
	return ids
}

func (t *Tracker) versionsOf(objects []Object) []source {
	sources := make([]source, len(objects))
	for i, o := range objects {
		if o = t.key(o); o.Kind == File {
			t.checkFileOnce(o)
		}
		sources[i] = source{Object: o, ID: t.now(o).id}
	}
	return sources
}

// Effect is what a write does to its object.
type Effect int

// The effects of a write.
const (
	// Replace makes it anew. If it is among its own sources, it keeps those that it had.
	Replace Effect = iota
	// Create is Replace by a statement that would leave an existing object alone.
	Create
	// Define makes something that is read afresh at each use, such as a view, and so is never out of date.
	Define
	// Edit changes it in place, and Empty does so by deleting every row.
	Edit
	Empty
	Drop
	// DropIfExists does not need the object to be there.
	DropIfExists
	// NoRows is an Edit that changed nothing, and Existed a Create that did.
	NoRows
	Existed
)

// Write is one change to an object.
type Write struct {
	Object
	Effect Effect
	// Recipe is the statement or its like. With the same sources, the same recipe gives the same result.
	Recipe string
	// Query is the SQL that gives a new table or view its columns, if any does.
	Query string
	From  []Object
	// ByValue is set if Recipe is the value itself, so that sources do not tell two versions apart.
	ByValue bool
	// Volatile is set if a second run may give another result.
	Volatile bool
	// Opaque is set for rows that were worked out elsewhere, perhaps from anything that the step has read.
	Opaque bool
}

// Write records a change that has been made.
func (t *Tracker) Write(w Write) {
	t.mu.Lock()
	defer t.mu.Unlock()
	o := t.key(w.Object)
	if o.Kind == File {
		t.wroteFile(o)
		return
	}
	from := t.versionsOf(w.From)
	for _, s := range from {
		t.cell.read(s.Object, t.now(s.Object))
	}
	from = t.step.sources(from, w.Opaque)
	uses := slices.Concat(from, t.step.enclosing())
	switch w.Effect {
	case Edit, Empty, Drop, NoRows:
		t.cell.read(o, t.now(o))
		uses = append(uses, source{Object: o})
	case Create, Existed:
		t.cell.cannotRemake(o)
	}
	t.cell.use(o, uses)
	switch w.Effect {
	case NoRows, Existed:
		t.cell.keep(o, t.now(o))
	case Drop, DropIfExists:
		t.drop(o)
	default:
		t.set(o, t.made(o, w, from))
	}
}

func (t *Tracker) made(o Object, w Write, from []source) *version {
	old, inPlace := t.now(o), w.Effect == Edit || w.Effect == Empty
	ids, volatile := t.withSettings([]uint64{t.unknownWrites}), w.Volatile || w.Opaque
	for _, s := range from {
		ids, volatile = append(ids, s.ID), volatile || t.now(s.Object).assumed
	}
	if inPlace {
		ids = append(ids, old.id)
	}
	v := &version{manual: inPlace && old.manual, queries: old.queries}
	if !inPlace {
		v.queries = t.queriesBehind(w.Query, w.From)
	}
	switch {
	case w.ByValue || w.Effect == Define:
		v.id = hash(w.Recipe)
	case volatile:
		v.id = rand.Uint64() | 1
	default:
		v.id = hash(o.Name+" "+w.Recipe, ids...)
	}
	if w.Effect != Define && w.Effect != Empty {
		v.sources = t.sourcesFor(o, from, inPlace)
	}
	return v
}

// drop keeps the sources, since a table that is made from a copy of the dropped one inherits them.
func (t *Tracker) drop(o Object) {
	t.forgetStaging(o)
	t.set(o, &version{sources: t.now(o).sources})
}

// Rename moves a table, with what it was made from.
func (t *Tracker) Rename(from, to Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from, to = t.key(from), t.key(to)
	old := t.now(from)
	t.cell.read(from, old)
	t.cell.use(to, []source{{Object: from}})
	renamed := &version{id: old.id, sources: t.sourcesFor(to, old.sources, false), queries: old.queries, assumed: old.assumed, manual: old.manual}
	t.drop(from)
	t.set(to, renamed)
}

// DropAll drops the tables whose names start with a prefix, as those of a schema do.
func (t *Tracker) DropAll(prefix string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	prefix = Object{Table, prefix}.canonical().Name
	for o, v := range t.current {
		if o.Kind == Table && v.id != 0 && strings.HasPrefix(o.Name, prefix) {
			t.drop(o)
		}
	}
}

// WriteUnknown records a statement that may have changed anything. It marks nothing, since most marks would be false,
// but whatever is made after it counts as new.
func (t *Tracker) WriteUnknown() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unknownWrites = rand.Uint64()
}

// set makes v the object's version, as the work of the running cell. A change from outside any cell, as by a control,
// takes the place of what the last cell wrote.
func (t *Tracker) set(o Object, v *version) {
	old := t.now(o)
	if o.Kind == Setting && !slices.Contains(t.settings, o) {
		t.addSetting(o)
	}
	v.by, v.at = t.cell, t.clock+1
	switch c := t.cell; {
	case c != nil:
		if _, read := c.index[o]; read && o != LastResult {
			if v.base = old; old.by == c {
				v.base = old.base
			}
		}
		c.writes[o] = v
	case o.lasting() && old.by != nil && old.by.writes[o] != nil:
		v.by, v.base, v.manual = old.by, old.base, true
		v.by.writes[o] = v
		t.followControls(o, old, v)
	}
	t.step.wrote(o)
	t.install(o, v)
}

func (t *Tracker) install(o Object, v *version) {
	// A rollback restores neither variables nor settings.
	if _, saved := t.undo[o]; t.undo != nil && !saved && o.stored() {
		t.undo[o] = t.now(o)
	}
	t.current[o] = v
	t.clock++
	t.unsaved = t.unsaved || o.stored() || o.lasting() && t.used[o]
	t.forgetVerdict(o)
}

// addSetting takes note that each cell so far has read a setting as it was before.
func (t *Tracker) addSetting(o Object) {
	t.settings = append(t.settings, o)
	for _, c := range t.cells {
		if c.queried && c != t.cell {
			c.read(o, absent)
		}
	}
}

// Begin opens a transaction.
func (t *Tracker) Begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.undo = map[Object]*version{}
}

// End closes the transaction. A rollback counts as the running cell's write of each earlier version.
func (t *Tracker) End(committed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	undo := t.undo
	if t.undo = nil; committed {
		return
	}
	for o, v := range undo {
		if c := t.cell; c != nil {
			c.read(o, t.now(o))
			c.undo(o, v)
		} else if v.by != nil && v.by.writes[o] != nil {
			v.by.writes[o] = v
		}
		t.install(o, v)
	}
}
