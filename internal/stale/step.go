package stale

import (
	"slices"
)

// Group is what the steps of one cell share.
type Group struct {
	written, warned map[Object]bool
}

// step is one statement or magic. Its methods do nothing for nil.
type step struct {
	group *Group
	outer *step
	// reads are all that it has read, and declared those that no statement names.
	reads, declared []source
	checked         map[Object]bool
	outdated        []Outdated
}

func (s *step) check(file Object) { s.checked = with(s.checked, file) }

func (s *step) wrote(o Object) {
	if s != nil && o != LastResult {
		s.group.written = with(s.group.written, o)
	}
}

// with adds to a set, which may be nil.
func with(set map[Object]bool, o Object) map[Object]bool {
	if set == nil {
		set = map[Object]bool{}
	}
	set[o] = true
	return set
}

// sources adds to a statement's own what else it may have been made from.
func (s *step) sources(own []source, opaque bool) []source {
	switch {
	case s == nil:
		return own
	case opaque:
		return slices.Concat(own, s.reads)
	default:
		return slices.Concat(own, s.declared)
	}
}

// enclosing is what the steps around this one have declared, as %run does its file.
func (s *step) enclosing() []source {
	if s == nil || s.outer == nil {
		return nil
	}
	return slices.Concat(s.outer.declared, s.outer.enclosing())
}

// StartStep begins a statement or magic, perhaps within another. end returns what it read that was out of date,
// less what an earlier step of the group has told of.
func (t *Tracker) StartStep(group *Group) (end func() []Outdated) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &step{group: group, outer: t.step}
	t.step = s
	return func() []Outdated {
		t.mu.Lock()
		defer t.mu.Unlock()
		// What Python assigns may come from a %sql within it.
		if t.step = s.outer; s.outer != nil {
			for _, read := range s.reads {
				s.outer.reads = withSource(s.outer.reads, read)
			}
		}
		return s.outdated
	}
}

// InStep reports whether reads are being recorded. Those between cells, as for completion or the grid, are not.
func (t *Tracker) InStep() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.step != nil
}

// Read records what a statement is about to read.
func (t *Tracker) Read(objects ...Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.cell; c != nil {
		c.queried = true
		for _, setting := range t.settings {
			c.read(setting, t.now(setting))
		}
	}
	for _, o := range objects {
		t.read(t.key(o))
	}
}

// Declare is Read for what a magic reads by itself. All that the step writes from now on is made from it.
func (t *Tracker) Declare(objects ...Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, o := range objects {
		if o = t.key(o); t.step != nil {
			t.read(o)
			t.step.declared = withSource(t.step.declared, source{Object: o, ID: t.now(o).id})
		}
	}
}

// DeclareReads is Declare for all that the step has read so far.
func (t *Tracker) DeclareReads() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.step != nil {
		t.step.declared = slices.Clone(t.step.reads)
	}
}

func (t *Tracker) read(o Object) {
	s := t.step
	if s == nil {
		return
	}
	if o.Kind == File {
		t.checkFile(o)
	}
	t.cell.read(o, t.now(o))
	if c := t.cell; c != nil && o.Kind == Variable {
		c.bound = withSource(c.bound, source{Object: o, ID: t.now(o).id})
	}
	s.reads = withSource(s.reads, source{Object: o, ID: t.now(o).id})
	outdated, is := t.outdated(o)
	if !is || s.group.warned[o] || s.group.written[o] && len(s.outdated) > 0 {
		return
	}
	s.group.warned = with(s.group.warned, o)
	s.outdated = append(s.outdated, outdated)
	if c := t.cell; c != nil {
		if i, read := c.index[o]; read {
			c.reads[i].warned = true
		}
	}
}

func withSource(sources []source, s source) []source {
	if i := slices.IndexFunc(sources, func(old source) bool { return old.Object == s.Object }); i >= 0 {
		sources[i] = s
		return sources
	}
	return append(sources, s)
}
