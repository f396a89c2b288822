package freeze_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// world is what each region sold last year and this year.
type world map[string][2]int

func (w world) ranked() []string {
	return slices.SortedFunc(maps.Keys(w), func(a, b string) int { return cmp.Or(w[b][1]-w[a][1], strings.Compare(a, b)) })
}

func (w world) total() (sum int) {
	for _, sales := range w {
		sum += sales[1]
	}
	return sum
}

// statement is a kind of sentence: how a model words it for one world, and whether what a report shows is true of another.
type statement struct {
	write   func(w world, a, b string) string
	pattern string
	holds   func(w world, m []string) bool
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func first(w world) string { return w.ranked()[0] }
func last(w world) string  { return w.ranked()[len(w)-1] }

var statements = []statement{
	{func(w world, a, _ string) string { return fmt.Sprintf("%s sold %d.", a, w[a][1]) },
		`^(\w+) sold (\d+)\.$`, func(w world, m []string) bool { return w[m[1]][1] == number(m[2]) }},
	{func(w world, _, _ string) string { return fmt.Sprintf("%s sold most, %d.", first(w), w[first(w)][1]) },
		`^(\w+) sold most, (\d+)\.$`, func(w world, m []string) bool { return w[m[1]][1] == number(m[2]) && w[first(w)][1] == number(m[2]) }},
	{func(w world, _, _ string) string { return fmt.Sprintf("The weakest region is %s.", last(w)) },
		`^The weakest region is (\w+)\.$`, func(w world, m []string) bool { return w[m[1]][1] == w[last(w)][1] }},
	{func(w world, _, _ string) string { return fmt.Sprintf("%s dominates the field.", first(w)) },
		`^(\w+) dominates the field\.$`, func(w world, m []string) bool { return w[m[1]][1] == w[first(w)][1] }},
	{func(w world, _, _ string) string { return fmt.Sprintf("%s liegt vorn.", first(w)) },
		`^(\w+) liegt vorn\.$`, func(w world, m []string) bool { return w[m[1]][1] == w[first(w)][1] }},
	{func(w world, a, _ string) string {
		change := w[a][1] - w[a][0]
		return fmt.Sprintf("%s %s by %d.", a, map[bool]string{true: "rose", false: "fell"}[change > 0], max(change, -change))
	}, `^(\w+) (rose|fell) by (-?\d+)\.$`, func(w world, m []string) bool {
		return number(m[3]) > 0 && w[m[1]][1]-w[m[1]][0] == number(m[3])*map[string]int{"rose": 1, "fell": -1}[m[2]]
	}},
	{func(w world, a, b string) string {
		return fmt.Sprintf("%s had %s sales than %s.", a, map[bool]string{true: "higher", false: "lower"}[w[a][1] > w[b][1]], b)
	}, `^(\w+) had (higher|lower) sales than (\w+)\.$`, func(w world, m []string) bool {
		_, known := w[m[1]]
		return known && w[m[3]][1] > 0 && (w[m[1]][1]-w[m[3]][1])*map[string]int{"higher": 1, "lower": -1}[m[2]] > 0
	}},
	{func(w world, a, _ string) string {
		return fmt.Sprintf("%s makes %.1f%% of sales.", a, 100*float64(w[a][1])/float64(w.total()))
	}, `^(\w+) makes ([\d.]+)% of sales\.$`, func(w world, m []string) bool {
		share, _ := strconv.ParseFloat(m[2], 64)
		return math.Abs(share-100*float64(w[m[1]][1])/float64(w.total())) < 0.051
	}},
	{func(w world, a, _ string) string { return fmt.Sprintf("%s sold over %d.", a, (w[a][1]-1)/10*10) },
		`^(\w+) sold over (\d+)\.$`, func(w world, m []string) bool { return w[m[1]][1] >= number(m[2]) }},
	{func(w world, _, _ string) string { return fmt.Sprintf("There are %d regions.", len(w)) },
		`^There are (\d+) regions\.$`, func(w world, m []string) bool { return len(w) == number(m[1]) }},
}

func drawWorld(rt *rapid.T, b bench, label string) world {
	names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"North", "South", "West", "East", "Centre"}), 3, 5, rapid.ID).Draw(rt, label+" regions")
	amounts := rapid.SliceOfNDistinct(rapid.IntRange(11, 49), 2*len(names), 2*len(names), rapid.ID).Draw(rt, label)
	w, rows := world{}, []string{}
	for i, name := range names {
		w[name] = [2]int{amounts[2*i]*20 + i, amounts[2*i+1]*20 + 7}
		rows = append(rows, fmt.Sprintf("('%s', %d, %d)", name, w[name][0], w[name][1]))
	}
	b.exec("CREATE OR REPLACE TABLE regions AS FROM (VALUES " + strings.Join(rows, ", ") + ") t(region, earlier, sales)")
	return w
}

// The data is changed under a frozen report, and every sentence that it leaves unmarked is held against the truth.
func TestWhatIsNotMarkedIsTrue(t *testing.T) {
	db := newBench(t).db
	judged := 0
	rapid.Check(t, func(rt *rapid.T) {
		b := bench{rt, db}
		w := drawWorld(rt, b, "before")
		var said []string
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(statements)-1), 2, 6).Draw(rt, "statements") {
			pair := rapid.Permutation(w.ranked()).Draw(rt, "subjects")
			said = append(said, statements[i].write(w, pair[0], pair[1]))
		}
		order := rapid.SampledFrom([]string{"", " ORDER BY sales DESC", " ORDER BY sales", " ORDER BY region"}).Draw(rt, "order")
		a := b.answer("", nil, strings.Join(said, " "), "SELECT region, sales, sales - earlier AS change FROM regions"+order)
		cell := b.freeze(a).Cell
		if got := b.unmarked(cell); len(a.Warnings) > 0 || got != a.Text {
			rt.Fatalf("on the same data: %s\n%+v\n%s", got, a.Warnings, cell)
		}
		for range 3 {
			w = drawWorld(rt, b, "after")
			for _, sentence := range regexp.MustCompile(`[A-Z].*?\.(?: |$)`).FindAllString(b.unmarked(cell), -1) {
				if judged++; !slices.ContainsFunc(statements, func(s statement) bool {
					m := regexp.MustCompile(s.pattern).FindStringSubmatch(strings.TrimSpace(sentence))
					return m != nil && s.holds(w, m)
				}) {
					rt.Fatalf("%q is false of %v\n%s", sentence, w, cell)
				}
			}
		}
	})
	if judged < 100 {
		t.Errorf("only %d sentences were left unmarked, and marking everything proves nothing", judged)
	}
}
