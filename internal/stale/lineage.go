package stale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Outdated is an object that would be other if it were made again.
type Outdated struct {
	Object
	// Cause is a clause, such as "sales has changed since it was made".
	Cause string
}

func (o Outdated) String() string { return fmt.Sprintf("%s is out of date: %s.", o.Object, o.Cause) }

// verdict is what follows from an object's sources, through any number of steps.
type verdict struct {
	// change says what has happened to a source, and is empty if nothing has. via is the direct source that leads to it, if any.
	change string
	via    Object
	// files are all that it rests on. Nothing announces their changes, so they are checked at each use.
	files []Object
}

func (t *Tracker) cause(v verdict) string {
	if v.via == (Object{}) {
		return v.change + " since it was made"
	}
	return fmt.Sprintf("it was made from %s, and %s", t.spell(v.via), v.change)
}

// change says what has become of an object that now has this version.
func (t *Tracker) change(o Object, now *version) string {
	what := " has changed"
	if now.id == 0 && o.stored() {
		what = " has been dropped or renamed"
	} else if now.id == 0 && o.Kind == File {
		what = " has been moved or deleted"
	}
	return t.spell(o).String() + what
}

func (t *Tracker) judge(o Object) verdict {
	sources := t.now(o).sources
	if len(sources) == 0 || t.now(o).id == 0 {
		return verdict{}
	}
	if o == LastResult {
		return t.judgeSources(sources)
	}
	v, known := t.verdicts[o]
	if !known {
		// Sources never form a cycle, unless a stored file says so.
		t.verdicts[o] = verdict{}
		v = t.judgeSources(sources)
		t.verdicts[o] = v
		for _, s := range sources {
			t.restingOn[s.Object] = with(t.restingOn[s.Object], o)
		}
	}
	return v
}

func (t *Tracker) forgetVerdict(o Object) {
	resting := t.restingOn[o]
	delete(t.verdicts, o)
	delete(t.restingOn, o)
	for other := range resting {
		t.forgetVerdict(other)
	}
}

func (t *Tracker) judgeSources(sources []source) (v verdict) {
	for _, s := range sources {
		inner := t.judge(s.Object)
		if s.Kind == File {
			inner.files = []Object{s.Object}
		}
		v.files = union(v.files, inner.files)
		// Nothing is known of a temporary table from before the session was opened, or of a detached database.
		switch now, known := t.current[s.Object]; {
		case known && s.Kind == Database && now.id == 0:
		case known && now.id != s.ID && (v.change == "" || v.via != Object{}):
			v.change, v.via = t.change(s.Object, now), Object{}
		case v.change == "" && inner.change != "":
			v.change, v.via = inner.change, s.Object
		}
	}
	return v
}

// union leaves both as they are.
func union(a, b []Object) []Object {
	if len(a) == 0 {
		return b
	}
	for _, o := range b {
		if !slices.Contains(a, o) {
			a = append(slices.Clip(a), o)
		}
	}
	return a
}

// outdated looks at the files that an object rests on, and then judges it.
func (t *Tracker) outdated(o Object) (Outdated, bool) {
	for _, file := range t.judge(o).files {
		t.checkFileOnce(file)
	}
	v := t.judge(o)
	if v.change == "" {
		return Outdated{}, false
	}
	return Outdated{t.spell(o), t.cause(v)}, true
}

// Outdated lists the stored tables and variables that are out of date.
func (t *Tracker) Outdated() []Outdated {
	t.CheckFiles()
	t.mu.Lock()
	defer t.mu.Unlock()
	var all []Outdated
	for _, o := range slices.SortedFunc(maps.Keys(t.current), compareObjects) {
		if v := t.judge(o); v.change != "" && o.lasting() && o.Kind != Python {
			all = append(all, Outdated{t.spell(o), t.cause(v)})
		}
	}
	return all
}

// derivedFrom returns a test of whether an object was made from origin, through any number of steps.
func (t *Tracker) derivedFrom(origin Object) func(Object) bool {
	if !t.used[origin] {
		return func(Object) bool { return false }
	}
	known := map[Object]bool{}
	// Sources form no cycle, which spares a walk up a long chain.
	for _, s := range t.now(origin).sources {
		known[s.Object] = false
	}
	var derived func(Object) bool
	derived = func(o Object) bool {
		if _, seen := known[o]; !seen {
			known[o] = false
			known[o] = slices.ContainsFunc(t.now(o).sources, func(s source) bool { return s.Object == origin || derived(s.Object) })
		}
		return known[o]
	}
	return derived
}

// sourcesFor gives the sources of o's next version. _, o itself and whatever was made from o each give way to their
// own sources. So a table that is cleaned, even by way of other tables, is not out of date against itself.
// So do the names of Python, since notebooks reuse one such as df for many things.
func (t *Tracker) sourcesFor(o Object, from []source, inPlace bool) []source {
	var sources []source
	derived, opened := t.derivedFrom(o), map[Object]bool{}
	var add func(from []source, edit bool)
	add = func(from []source, edit bool) {
		for _, s := range from {
			switch {
			case opened[s.Object]:
			case s.Object == o || s.Object == LastResult || s.Kind == Python || derived(s.Object):
				opened[s.Object] = true
				add(t.now(s.Object).sources, edit && s.Object != o)
			default:
				s.Edit = s.Edit || edit
				sources = append(sources, s)
			}
		}
	}
	// The latest edit speaks for a source, but none speaks against what the table was made from.
	opened[o] = inPlace
	if add(from, inPlace); inPlace {
		sources = append(sources, t.now(o).sources...)
	}
	slices.SortStableFunc(sources, func(a, b source) int {
		return cmp.Or(compareObjects(a.Object, b.Object), cmp.Compare(rank(a.Edit), rank(b.Edit)))
	})
	sources = slices.CompactFunc(sources, func(a, b source) bool { return a.Object == b.Object })
	for _, s := range sources {
		if o != LastResult {
			t.used[s.Object] = true
		}
	}
	return sources
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// forgetStaging is for a table that is about to be dropped. What the same cell has made from it rests on its sources instead.
func (t *Tracker) forgetStaging(staging Object) {
	if !t.used[staging] || t.step == nil {
		return
	}
	for o := range t.step.group.written {
		v := *t.now(o)
		i := slices.IndexFunc(v.sources, func(s source) bool { return s.Object == staging })
		if i < 0 {
			continue
		}
		v.sources = t.sourcesFor(o, slices.Concat(v.sources[:i], v.sources[i+1:], t.now(staging).sources), false)
		t.install(o, &v)
	}
}
