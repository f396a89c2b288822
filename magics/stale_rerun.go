package magics

import (
	"cmp"

	"scaup/internal/stale"
)

// Marks judges the cells of a notebook as a client shows them. %stale goes by the same order from then on.
func (in *Interpreter) Marks(nb stale.Notebook) []stale.Mark {
	in.tracking.notebook = nb
	return in.DB().Lineage().Marks(nb)
}

// RerunPlan lists the cells that the rerun command would run, each with any reason to ask before it does.
func (in *Interpreter) RerunPlan(nb stale.Notebook, skip []string) []stale.Step {
	steps := in.DB().Lineage().Plan(nb, skip)
	for i, step := range steps {
		check := cautionCheck{Call: &Call{Interpreter: in}, made: map[string]bool{}}
		steps[i].Caution = cmp.Or(check.cell(step.Source), step.Caution)
	}
	return steps
}
