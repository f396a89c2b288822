package stale

import "slices"

// Step is a cell that the rerun command runs.
type Step struct {
	Place
	// Caution is a reason to ask first that the cell's text does not show, or "".
	Caution string
	edited  bool
}

// Batch returns how many steps to run before asking for a new plan. That is one in a short plan, since each run may
// spare later cells. A long one would take quadratic time that way, so it goes in larger strides.
func Batch(steps []Step) int {
	const strides = 20
	n := min(1, len(steps))
	for n < len(steps)/strides && !steps[n-1].edited && steps[n].Caution == "" {
		n++
	}
	return n
}

// Plan lists the cells to run so that the stale ones follow from the cells above them. It adds those that bring back
// what a stale cell must read, and those that then restore what was overwritten. It leaves out the cells in skip,
// and all that need them. Only a run shows what an edited cell does, so ask again after each Batch.
func (t *Tracker) Plan(nb Notebook, skip []string) []Step {
	t.CheckFiles()
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.review(nb)
	blocked := map[*node]bool{}
	for _, id := range skip {
		if i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.ID == id }); i >= 0 {
			blocked[r.nodes[i]] = true
		}
	}
	planned := r.choose(blocked)
	for planned == nil {
		planned = r.choose(blocked)
	}
	var steps []Step
	var emit func(*node)
	emit = func(n *node) {
		if !planned[n] {
			return
		}
		delete(planned, n)
		for _, in := range n.inputs {
			emit(in.from)
		}
		steps = append(steps, Step{n.place, r.cautionFor(n), n.edited()})
	}
	for _, n := range r.nodes {
		emit(n)
	}
	return steps
}

// choose returns the cells to run. It returns nil once it has found one more that is blocked, to be called again.
func (r *review) choose(blocked map[*node]bool) map[*node]bool {
	planned := map[*node]bool{}
	for _, n := range r.nodes {
		if n.needsRun() && !blocked[n] {
			planned[n] = true
		}
	}
	for size := -1; size != len(planned); {
		size = len(planned)
		if !r.extend(planned, blocked) {
			return nil
		}
	}
	return planned
}

func (n *node) needsRun() bool { return n.lost || n.staleCause() != "" }

// extend adds what the planned cells need. It reports false if it has blocked any of them instead.
func (r *review) extend(planned, blocked map[*node]bool) bool {
	// first is the highest planned writer of each object.
	first := map[Object]int{}
	for _, n := range slices.Backward(r.nodes) {
		if planned[n] {
			for o := range n.writes {
				first[o] = n.rank
			}
		}
	}
	whole := true
	for _, n := range slices.Backward(r.nodes) {
		if !planned[n] {
			continue
		}
		for _, needed := range r.needs(n, first) {
			if blocked[needed] {
				blocked[n], whole = true, false
			} else {
				planned[needed] = true
			}
		}
		// A cell that runs only for another's sake must not undo what cannot be restored.
		for _, last := range r.restorers(n) {
			if !blocked[last] {
				planned[last] = true
			} else if !n.needsRun() {
				blocked[n], whole = true, false
			}
		}
	}
	return whole
}

// needs returns the cells that must run before n.
func (r *review) needs(n *node, firstWriter map[Object]int) (needed []*node) {
	for _, in := range n.inputs {
		if in.from == nil {
			continue
		}
		first, rewritten := firstWriter[in.Object]
		lost := r.now(in.Object).id != in.want.id || rewritten && first < n.rank
		if in.from.needsRun() || in.from.impure || lost && in.restorable {
			needed = append(needed, in.from)
		}
	}
	return needed
}

// restorers returns the cells below n that write the same objects, and must have the last word.
func (r *review) restorers(n *node) (last []*node) {
	for o := range n.writes {
		_, inPlace := n.index[o]
		if o == LastResult || o.Kind == File || (inPlace || n.ifAbsent[o]) && !n.canRemake(o) {
			continue
		}
		if writers := r.writers[o]; writers[len(writers)-1] != n {
			last = append(last, writers[len(writers)-1])
		}
	}
	return last
}

func (r *review) cautionFor(n *node) string {
	var discarded []Object
	for o := range n.writes {
		if _, inPlace := n.index[o]; inPlace || o.Kind != Table || n.ifAbsent[o] {
			continue
		}
		for v := r.now(o); v != nil; v = v.base {
			if v.manual || r.foreign(v) || r.orphaned(v, o) {
				discarded = append(discarded, o)
			}
		}
	}
	if n.caution != "" || len(discarded) == 0 {
		return n.caution
	}
	return "discards changes to " + r.spell(slices.MinFunc(discarded, compareObjects)).String() + " that no cell would make again"
}
