package stale

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// notebook runs cells of a toy language, in which each value spells out how it was made:
//
//	a = TEXT b $x    make a from b and $x          show a $x    show a result, which becomes _
//	a += TEXT b      change a in place             drop a, begin, commit, rollback
//
// Capitals and digits are literal text. Semicolons part statements.
type notebook struct {
	*Tracker
	cells   []Place
	values  map[string]string
	saved   map[string]string
	outputs map[string]string
	warned  []Outdated
	lastID  int
}

func newNotebook(sources ...string) *notebook {
	nb := &notebook{Tracker: New(), values: map[string]string{}, outputs: map[string]string{}}
	for _, source := range sources {
		nb.insert(len(nb.cells), source)
	}
	return nb
}

func (nb *notebook) insert(at int, source string) {
	nb.cells = slices.Insert(nb.cells, at, Place{ID: fmt.Sprint(nb.lastID), Source: source})
	nb.lastID++
}

func (nb *notebook) move(from, to int) {
	moved := nb.cells[from]
	nb.cells = slices.Insert(slices.Delete(nb.cells, from, from+1), to, moved)
}

func (nb *notebook) layout() Notebook { return Notebook{"a.ipynb", nb.cells} }

func objectOf(word string) Object {
	if name, is := strings.CutPrefix(word, "$"); is {
		return Object{Variable, name}
	} else if word == "_" {
		return LastResult
	}
	return Object{Table, word}
}

// run reports whether the cell succeeded.
func (nb *notebook) run(place Place) (ok bool) {
	end, group := nb.StartCell(Run{ID: place.ID, Source: place.Source}), &Group{}
	defer func() { end(!ok) }()
	nb.outputs[place.ID], nb.warned = "", nil
	for statement := range strings.SplitSeq(place.Source, "; ") {
		endStep := nb.StartStep(group)
		ok = nb.execute(place.ID, statement)
		if nb.warned = append(nb.warned, endStep()...); !ok {
			nb.outputs[place.ID] += "failed"
			return false
		}
	}
	return true
}

func (nb *notebook) execute(id, statement string) bool {
	words := strings.Fields(statement)
	w, target := Write{Recipe: statement}, words[0]
	switch words[0] {
	case "begin":
		nb.saved = maps.Clone(nb.values)
		nb.Begin()
		return true
	case "commit", "rollback":
		if words[0] == "rollback" {
			maps.DeleteFunc(nb.values, func(name, _ string) bool { return objectOf(name).Kind == Table })
			maps.DeleteFunc(nb.saved, func(name, _ string) bool { return objectOf(name).Kind != Table })
			maps.Copy(nb.values, nb.saved)
		}
		nb.End(words[0] == "commit")
		return true
	case "drop":
		delete(nb.values, words[1])
		nb.Write(Write{Object: objectOf(words[1]), Effect: Drop})
		return true
	case "show":
		target, words = "_", words[1:]
	default:
		if words[1] == "+=" {
			w.Effect = Edit
		}
		words = words[2:]
	}
	value, ok := nb.evaluate(words, &w)
	if w.Effect == Edit {
		ok, value = ok && nb.values[target] != "", nb.values[target]+"+"+value
	}
	if !ok {
		return false
	}
	if w.Object, nb.values[target] = objectOf(target), value; w.Kind == Variable {
		w.Recipe, w.ByValue = value, true
	} else if target == "_" {
		nb.outputs[id] += value
	}
	nb.Write(w)
	return true
}

func (nb *notebook) evaluate(words []string, w *Write) (value string, ok bool) {
	ok = true
	for _, word := range words {
		if word == strings.ToUpper(word) && word != "_" {
			value += word
			continue
		}
		w.From = append(w.From, objectOf(word))
		ok, value = ok && nb.values[word] != "", value+"("+nb.values[word]+")"
	}
	nb.Read(w.From...)
	// Values would double in length at each step.
	if len(value) > 60 {
		value = fmt.Sprintf("#%x", hash(value))
	}
	return value, ok
}

func (nb *notebook) runAll() bool {
	for i, place := range nb.cells {
		if nb.cells[i].Alone = false; !nb.run(place) {
			return false
		}
	}
	nb.Marks(nb.layout())
	return true
}

// runAlone is what a user does with one cell, after editing it if source is not "".
func (nb *notebook) runAlone(i int, source string) {
	if source != "" {
		nb.cells[i].Source = source
	}
	nb.cells[i].Alone = true
	nb.run(nb.cells[i])
	nb.Marks(nb.layout())
}

// rerun does as the command does, and returns the ids of the cells that it ran.
func (nb *notebook) rerun(t *testing.T, skip ...string) (ran []string, ok bool) {
	t.Helper()
	for {
		steps := nb.Plan(nb.layout(), skip)
		if len(steps) == 0 {
			return ran, true
		}
		if ran = append(ran, steps[0].ID); len(ran) > 4*len(nb.cells) {
			t.Fatalf("the rerun does not end: %v\n%v\n%v", ran, nb.cells, nb.Marks(nb.layout()))
		}
		if nb.StartRerun(steps[0].ID); !nb.run(steps[0].Place) {
			return ran, false
		}
	}
}

func describe(marks []Mark) string {
	var lines []string
	for _, m := range marks {
		lines = append(lines, m.ID+map[bool]string{true: ": ", false: " notes: "}[m.Stale]+m.Cause)
	}
	return strings.Join(lines, "; ")
}
