package stale

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type generator struct{ *rand.Rand }

func (g generator) pick(words ...string) string { return words[g.IntN(len(words))] }
func (g generator) table() string               { return g.pick("a", "b", "c", "d") }

func (g generator) operands() string {
	words := []string{g.pick("1", "2", "3")}
	for range g.IntN(3) {
		words = append(words, g.pick(g.table(), g.table(), g.table(), "$x", "$y", "_"))
	}
	return strings.Join(words, " ")
}

func (g generator) statement() string {
	edit := g.table() + " += " + g.operands()
	return g.pick(g.table()+" = "+g.operands(), g.table()+" = "+g.operands(), g.pick("$x", "$y")+" = "+g.operands(), edit,
		"show "+g.operands(), "show "+g.operands(), "show "+g.operands(), "begin; "+edit+"; "+g.pick("commit", "rollback"))
}

func (g generator) cell() string {
	return g.pick(g.statement(), g.statement(), g.statement()+"; "+g.statement())
}

// preamble makes every name exist, so that any order of the other cells runs.
var preamble = []string{"$x = 1", "$y = 1; a = 1", "b = 1", "c = 1 a", "d = 1; show 1"}

func (g generator) notebook() *notebook {
	nb := newNotebook(preamble...)
	for range 3 + g.IntN(10) {
		nb.insert(len(nb.cells), g.cell())
	}
	nb.runAll()
	return nb
}

// disturb edits, moves, deletes or adds a cell. byHand also runs cells out of order.
func (g generator) disturb(nb *notebook, byHand bool) {
	anywhere := func() int { return len(preamble) + g.IntN(len(nb.cells)-len(preamble)) }
	switch i, choice := anywhere(), g.IntN(7); {
	case choice == 0:
		nb.cells[i].Source = g.cell()
	case choice == 1:
		nb.move(i, anywhere())
	case choice == 2 && len(nb.cells) > len(preamble)+1:
		nb.cells = slices.Delete(nb.cells, i, i+1)
	case choice == 3 || !byHand:
		i = g.IntN(3)
		nb.cells[i].Source = strings.Replace(preamble[i], "1", g.pick("1", "2", "3"), 1)
		if g.IntN(2) == 0 {
			nb.run(nb.cells[i])
		}
	case choice == 4:
		nb.insert(i, g.cell())
		nb.run(nb.cells[i])
	case choice == 5:
		nb.cells[i].Source = g.cell()
		fallthrough
	default:
		nb.run(nb.cells[i])
	}
	nb.Marks(nb.layout())
}

func (nb *notebook) fresh() *notebook {
	fresh := newNotebook()
	fresh.cells = slices.Clone(nb.cells)
	fresh.runAll()
	return fresh
}

const seeds = 400

func TestARunFromTheTopLeavesNoMark(t *testing.T) {
	for seed := range uint64(seeds) {
		nb := generator{rand.New(rand.NewPCG(seed, 1))}.notebook()
		for pass := range 2 {
			if marks := nb.Marks(nb.layout()); len(marks) > 0 {
				t.Fatalf("seed %d, pass %d: %s\n%v", seed, pass, describe(marks), nb.cells)
			}
			nb.runAll()
		}
	}
}

// A cell that the user ran on top of a later change is left as it is, so it is the one exception.
func TestEachWrongOutputIsMarkedAndRerunningGivesWhatAFreshRunGives(t *testing.T) {
	compared, excused, reran, total := 0, 0, 0, 0
	for seed := range uint64(seeds) {
		g, byHand := generator{rand.New(rand.NewPCG(seed, 2))}, seed%2 == 1
		nb := g.notebook()
		for round := range 3 {
			history := fmt.Sprint(nb.cells)
			for range 1 + g.IntN(3) {
				g.disturb(nb, byHand)
				history += fmt.Sprint("\n", nb.cells)
			}
			fresh := nb.fresh()
			// What follows from an edit is not known until the edited cell has run.
			if nodes := nb.review(nb.layout()).nodes; !slices.ContainsFunc(nodes, (*node).edited) {
				for _, n := range nodes {
					if !n.impure && n.cause == "" && nb.outputs[n.ID] != fresh.outputs[n.ID] {
						t.Fatalf("seed %d, round %d: cell %s has no mark\n%s", seed, round, n.ID, history)
					}
				}
			}
			ran, ok := nb.rerun(t)
			for _, n := range nb.review(nb.layout()).nodes {
				if n.impure && byHand {
					excused++
				} else if compared++; !ok || nb.outputs[n.ID] != fresh.outputs[n.ID] {
					t.Fatalf("seed %d, round %d: after %v, cell %s shows %s, not %s\n%s", seed, round, ran, n.ID, nb.outputs[n.ID], fresh.outputs[n.ID], history)
				}
			}
			reran, total = reran+len(ran), total+len(nb.cells)
		}
	}
	if excused*20 > compared || reran*2 > total {
		t.Errorf("%d cells were excused and %d compared; %d of %d ran again", excused, compared, reran, total)
	}
}

// Here each table has one maker, and the order of cells is not known.
func TestATableIsOutOfDateIfMakingItAgainWouldChangeIt(t *testing.T) {
	for seed := range uint64(seeds) {
		g := generator{rand.New(rand.NewPCG(seed, 3))}
		names, nb := []string{"$x", "$y"}, newNotebook("$x = 1", "$y = 1")
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			nb.insert(len(nb.cells), name+" = 1 "+g.pick(names...)+" "+g.pick(names...))
			names = append(names, name)
		}
		nb.runAll()
		for range 8 {
			i := g.IntN(len(nb.cells))
			nb.cells[i].Source = strings.NewReplacer("1", g.pick("1", "2"), "2", g.pick("1", "2")).Replace(nb.cells[i].Source)
			nb.run(Place{Source: nb.cells[i].Source})
			want := nb.fresh().values
			maps.DeleteFunc(want, func(name, value string) bool { return nb.values[name] == value })
			var got []string
			for _, o := range nb.Outdated() {
				got = append(got, o.Name)
			}
			// A table whose own source is out of date waits for that one, even if the two changes would cancel.
			for name := range want {
				if !slices.Contains(got, name) {
					t.Fatalf("seed %d: %s is not among %v\n%v", seed, name, got, nb.cells)
				}
			}
			if len(want) == 0 && len(got) > 0 {
				t.Fatalf("seed %d: %v are current\n%v", seed, got, nb.cells)
			}
		}
	}
}
