package stale

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func outdatedNames(t *Tracker) string {
	var names []string
	for _, o := range t.Outdated() {
		names = append(names, o.Object.String())
	}
	return strings.Join(names, " ")
}

func TestWhichTablesAreOutOfDate(t *testing.T) {
	const made = "$x = 1 | a = 1 $x | b = a | c = b | "
	for cells, want := range map[string]string{
		"show a b c":                          "",
		"$x = 1 | a = 1 $x | d = 1":           "",
		"$x = 2":                              "a b c",
		"$x = 2 | $x = 1":                     "",
		"$x = 2 | a = 1 $x":                   "b c",
		"$x = 2 | a += 1":                     "a b c",
		"a += 1":                              "b c",
		"a = 2 a":                             "b c",
		"c += 1 | c = 2 c":                    "",
		"c = 2 c | b += 1":                    "c",
		"d = c | c = d":                       "d",
		"d = c | c = d | drop d | b += 1":     "c",
		"a = c":                               "b c",
		"a = c | b = a | c = b":               "",
		"begin; a += 1; rollback":             "",
		"begin | a += 1 | commit":             "b c",
		"begin | $x = 2 | rollback":           "a b c",
		"drop b":                              "c",
		"s = b; d = s; drop s":                "",
		"s = b; d = s; drop s | b += 1":       "c d",
		"show c | d = _ | show a":             "",
		"show c | d = _ | c += 1":             "d",
		"$n = c | d = $n | c += 1":            "d $n",
		"$n = c | d = $n | $n = c":            "",
		"$y = 1 | c += $y | $y = 2":           "c",
		"$y = 1 | c += $y | $y = 2 | c += $y": "",
	} {
		nb := newNotebook(strings.Split(made+cells, " | ")...)
		if !nb.runAll() || outdatedNames(nb.Tracker) != want {
			t.Errorf("%s: %q, want %q", cells, outdatedNames(nb.Tracker), want)
		}
	}
}

func TestAReadIsWarnedOnceWithTheFirstCause(t *testing.T) {
	nb := newNotebook("a = 1", "b = a", "c = b", "a += 1", "show b c; show c")
	nb.runAll()
	want := "[b is out of date: a has changed since it was made. c is out of date: it was made from b, and a has changed.]"
	if got := fmt.Sprint(nb.warned); got != want {
		t.Error(got)
	}
}

func TestMarksAndTheRerunThatClearsThem(t *testing.T) {
	for _, test := range []struct {
		name, cells string
		act         func(*notebook)
		marks, ran  string
		skip        []string
	}{
		{name: "a variable", cells: "$x = 1 | a = $x | show a | show 1",
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "1: $x has changed; 2: it reads a, and $x has changed", ran: "1 2"},
		{name: "the same again", cells: "$x = 1 | a = $x | show a",
			act: func(nb *notebook) { nb.runAlone(0, ""); nb.runAlone(1, "") }},
		{name: "one statement of several", cells: "$x = 1 | s = $x; a = s; b = 1 | show a | show b",
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "1: $x has changed; 2: it reads a, and $x has changed", ran: "1 2"},
		{name: "an edit", cells: "a = 1 | show a",
			act:   func(nb *notebook) { nb.cells[0].Source = "a = 2" },
			marks: "0: the cell has been edited since it ran", ran: "0 1"},
		{name: "a name that is used twice", cells: "$x = 1 | show $x | $x = 2 | show $x",
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 3") },
			marks: "1: $x has changed; 2: a cell above has since replaced $x", ran: "1 2"},
		{name: "the last result", cells: "show 1 | show _ | show 3",
			act:   func(nb *notebook) { nb.runAlone(0, "show 2"); nb.runAlone(2, "") },
			marks: "1: " + changedLast, ran: "0 1"},
		{name: "cleaning twice", cells: "a = 1 | a += 1",
			act: func(nb *notebook) { nb.runAlone(1, "") }},
		{name: "other cleaning starts afresh", cells: "a = 1 | a += 1 | show a",
			act:   func(nb *notebook) { nb.runAlone(1, "a += 2") },
			marks: "2: a has changed", ran: "0 1 2"},
		{name: "cleaning that a load undid", cells: "a = 1 | a += 1 | show a",
			act:   func(nb *notebook) { nb.runAlone(0, "") },
			marks: "1: a cell above has since replaced a", ran: "1"},
		{name: "a look after cleaning", cells: "a = 1 | show a | a += 1 | show a",
			act:   func(nb *notebook) { nb.runAlone(1, "") },
			marks: "1 notes: it ran after a cell below had changed a"},
		{name: "a change at the foot", cells: "a = 1 | b = a | show b",
			act:   func(nb *notebook) { nb.insert(3, "a += 1"); nb.runAlone(3, "") },
			marks: "1: a has changed; 2: it reads b, and a has changed", ran: "1 2"},
		{name: "a change for the cells below", cells: "$x = 1 | show $x",
			act: func(nb *notebook) {
				nb.insert(2, "$x = 2")
				nb.runAlone(2, "")
				nb.insert(3, "show $x")
				nb.runAlone(3, "")
			},
			marks: "1 notes: a cell below has since changed $x"},
		{name: "a move", cells: "a = 1 | a += 1 | show a",
			act:   func(nb *notebook) { nb.move(2, 1) },
			marks: "2: a was changed by a cell further down", ran: "0 2 1"},
		{name: "a move above the source", cells: "$x = 1 | a = $x | show a",
			act:   func(nb *notebook) { nb.move(2, 1); nb.runAlone(0, "$x = 2") },
			marks: "2: it reads a, and $x has changed; 1: $x has changed", ran: "1 2"},
		{name: "a deleted change", cells: "a = 1 | a += 1 | show a",
			act:   func(nb *notebook) { nb.cells = slices.Delete(nb.cells, 1, 2) },
			marks: "2: a was changed by code that is gone", ran: "0 2"},
		{name: "an emptied change", cells: "a = 1 | a += 1 | show a",
			act:   func(nb *notebook) { nb.cells[1].Source = " \n" },
			marks: "2: a was changed by code that is gone", ran: "0 2"},
		{name: "an emptied look", cells: "$x = 1 | show $x | a = $x",
			act:   func(nb *notebook) { nb.cells[1].Source = ""; nb.runAlone(0, "$x = 2") },
			marks: "2: $x has changed", ran: "2"},
		{name: "a deleted source", cells: "a = 1 | show a",
			act:   func(nb *notebook) { nb.cells = nb.cells[1:] },
			marks: "1 notes: no cell makes a any more"},
		{name: "a cycle", cells: "a = 1 | b = a",
			act:   func(nb *notebook) { nb.runAlone(0, "a = b") },
			marks: "0 notes: it reads b, which a cell below makes from this cell's work; 1: a has changed", ran: "1"},
		{name: "a failure", cells: "a = 1 | b = a | show b",
			act:   func(nb *notebook) { nb.runAlone(1, "b = nowhere"); nb.cells[1].Source = "b = a" },
			marks: "1: the cell has been edited since it ran; 2: it reads b, and the cell that writes b has failed", ran: "1"},
		{name: "a transaction over several cells", cells: "$x = 1 | a = 1 | begin | a += $x | rollback | show a",
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "3: $x has changed; 4: it reads a, and $x has changed; 5: it reads a, and $x has changed", ran: "2 3 4"},
		{name: "a rollback", cells: "$x = 1 | a = 1 | begin; a += $x; rollback | show a",
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "2: $x has changed", ran: "2"},
		{name: "a skipped cell", cells: "$x = 1 | a = $x | show a | show $x", skip: []string{"1"},
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "1: $x has changed; 2: it reads a, and $x has changed; 3: $x has changed", ran: "3"},
		{name: "no load if its cleaning is skipped", cells: "$x = 1 | a = 1 | show a $x | a += 1", skip: []string{"3"},
			act:   func(nb *notebook) { nb.runAlone(0, "$x = 2") },
			marks: "2: $x has changed"},
		{name: "a control", cells: "$x = 1 | show $x | $x = 2 | show $x",
			act:   func(nb *notebook) { nb.run(Place{Source: "$x = 3"}) },
			marks: "3: $x has changed", ran: "3"},
		{name: "a console", cells: "a = 1 | show a",
			act:   func(nb *notebook) { nb.run(Place{ID: "console", Source: "a += 1"}) },
			marks: "1: a has changed", ran: "1"},
		{name: "a restart", cells: "a = 1 | show a | show 1",
			act: func(nb *notebook) { nb.Tracker, nb.cells[0].Lost, nb.cells[1].Lost = New(), true, true }, ran: "0 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			nb := newNotebook(strings.Split(test.cells, " | ")...)
			nb.runAll()
			test.act(nb)
			if got := describe(nb.Marks(nb.layout())); got != test.marks {
				t.Errorf("the marks are %q", got)
			}
			if ran, ok := nb.rerun(t, test.skip...); !ok || strings.Join(ran, " ") != test.ran {
				t.Errorf("it ran %v, %v", ran, ok)
			}
		})
	}
}

func TestALongPlanGoesInStridesThatEndAtAnEditOrAQuestion(t *testing.T) {
	steps := make([]Step, 200)
	got := []int{Batch(nil), Batch(steps[:39]), Batch(steps)}
	steps[6].Caution = "asks a model"
	got = append(got, Batch(steps))
	steps[2].edited = true
	if got = append(got, Batch(steps)); !slices.Equal(got, []int{0, 1, 10, 6, 3}) {
		t.Error(got)
	}
}

func TestMakingATableAgainAsksIfThatLosesAChange(t *testing.T) {
	nb := newNotebook("$x = 1", "a = $x")
	nb.runAll()
	nb.run(Place{Source: "a += 1"})
	nb.runAlone(0, "$x = 2")
	if steps := nb.Plan(nb.layout(), nil); len(steps) != 1 || !strings.HasPrefix(steps[0].Caution, "discards changes to a") {
		t.Error(steps)
	}
}

func TestCellsWithNoKnownOrderFollowThePresentData(t *testing.T) {
	nb := newNotebook("a = 1", "a += 1", "b = a", "show b", "show _", "show 1", "show a", "a = 2 a")
	for _, place := range nb.cells {
		nb.run(place)
	}
	nb.Delete([]string{"6"})
	want := "2: a has changed; 3: it reads b, and a has changed; 4: it reads _, and a has changed"
	if got := describe(nb.AllMarks(Notebook{})); got != want {
		t.Error(got)
	}
	nb.run(nb.cells[6])
	nb.Delete([]string{"6"})
	nb.run(nb.cells[7])
	if got := describe(nb.AllMarks(Notebook{})); got != want+"; 6: a has changed" {
		t.Error("after the deletion was undone:", got)
	}
}

func TestFilesAreKnownByWhatTheyHold(t *testing.T) {
	t.Chdir(t.TempDir())
	written := time.Now()
	write := func(path, text string) {
		written = written.Add(time.Second)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil || os.Chtimes(path, written, written) != nil {
			t.Fatal("cannot write", path)
		}
	}
	patterns := map[string]string{"file": "./d/a.csv", "folder": "d", "glob": "d/*.csv", "tree": "d/**/*.csv"}
	write("d/a.csv", "1")
	for _, step := range []struct{ path, text, want string }{
		{"d/a.csv", "1", ""},
		{"d/a.csv", "2", "file folder glob tree"},
		{"d/b.csv", "", "folder glob tree"},
		{"d/e/c.csv", "", "folder tree"},
		{"d/notes.txt", "", "folder"},
		{"d/.a.csv", "", ""},
		{"d/.ipynb_checkpoints/a.csv", "", ""},
		{"d/a.csv", strings.Repeat("1", maxHashedBytes+1), "file folder glob tree"},
	} {
		tracker := New()
		for name, pattern := range patterns {
			tracker.Write(Write{Object: Object{Table, name}, From: []Object{{File, pattern}}})
		}
		if write(step.path, step.text); outdatedNames(tracker) != step.want {
			t.Errorf("%s: %q, want %q", step.path, outdatedNames(tracker), step.want)
		}
	}
}

func TestWhatIsSavedIsJudgedAsBefore(t *testing.T) {
	nb := newNotebook("$x = 1", "a = $x", "b = a", "c = b", "b += 1")
	nb.runAll()
	var saved []Saved
	if text, err := json.Marshal(nb.Save()); err != nil || json.Unmarshal(text, &saved) != nil {
		t.Fatal(err)
	}
	nb.Tracker = New()
	nb.Restore(saved)
	for _, step := range [][2]string{{"$x = 1", "c"}, {"c = b", ""}, {"$x = 2", "a b c"}} {
		if nb.run(Place{Source: step[0]}); outdatedNames(nb.Tracker) != step[1] {
			t.Errorf("%s: %q", step[0], outdatedNames(nb.Tracker))
		}
	}
}
