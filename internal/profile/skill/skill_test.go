package skill

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"scaup/internal/duck"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

const churn = "---\nname: churn\ndescription: >\n  Who left,\n  and when.\nlicense: MIT\n---\nCount them.\n\n---\nAgain.\n"

func TestFind(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "churn", manifest), "\ufeff"+strings.ReplaceAll(churn, "\n", "\r\n"))
	write(t, filepath.Join(dir, "data-quality", manifest), "---\ndescription: Mine.\n---\n")
	write(t, filepath.Join(dir, "not-a-skill", "notes.txt"), "")
	for name, text := range map[string]string{"a": "No front matter", "b": "---\nname: b\n", "c": "---\nname: c\n---\n", "d": "---\n[\n---\n", "e": "---\nname: e f\ndescription: x\n---"} {
		write(t, filepath.Join(dir, name, manifest), text)
	}
	set, problems := Find([]string{dir, filepath.Join(dir, "absent")})
	if len(problems) != 5 || len(set) != 4 {
		t.Fatalf("%d skills, and the problems %v", len(set), problems)
	}
	want := Skill{"churn", "Who left, and when.", "Count them.\n\n---\nAgain.", filepath.Join(dir, "churn")}
	if got, err := set.Get("Churn"); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, _ := set.Get("data_quality"); got.Description != "Mine." {
		t.Errorf("the bundled skill was not replaced: %+v", got)
	}
}

func TestFilesStayInsideTheFolder(t *testing.T) {
	dir := t.TempDir()
	s := Skill{Dir: filepath.Join(dir, "churn")}
	for _, name := range []string{"churn/SKILL.md", "churn/ref/terms.md", "churn/.git/config", "outside.txt"} {
		write(t, filepath.Join(dir, name), name)
	}
	if err := os.Symlink("../outside.txt", filepath.Join(s.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	if got := s.Files(); !reflect.DeepEqual(got, []string{"ref/terms.md"}) {
		t.Errorf("got %v", got)
	}
	if text, err := s.ReadFile("ref/terms.md"); text != "churn/ref/terms.md" {
		t.Errorf("got %q, %v", text, err)
	}
	for _, name := range []string{"../outside.txt", "link", filepath.Join(dir, "outside.txt"), "ref"} {
		if text, err := s.ReadFile(name); err == nil {
			t.Errorf("%s gave %q", name, text)
		}
	}
}

// The data has a repeated key, two spellings, a blank, an outlier, an orphan, no rows in February and a partial April.
const orders = `
CREATE TABLE customers AS FROM (VALUES (1), (2), (3)) t(customer_id);
CREATE TABLE orders AS FROM (VALUES
	(1, 1, DATE '2025-01-05', 'North', 10), (2, 2, '2025-01-20', 'north ', 10), (3, 1, '2025-03-02', 'South', 20),
	(4, 3, '2025-03-09', 'North', 10), (5, 3, '2025-04-01', '', 15), (5, 9, '2025-04-10', NULL, 900)
) t(order_id, customer_id, ordered_at, region, amount)`

func TestBundledQueriesPassTheGuardAndAreRight(t *testing.T) {
	t.Setenv("SCAUP_OFFLINE", "1")
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(t.Context(), orders); err != nil {
		t.Fatal(err)
	}
	want := map[string][]string{
		"data-quality": {"region 2 6 33.3;", "5 2 1;", "[North, 'north '] 3;", "10 900 0 1 0;", "1;"},
		"period-over-period": {
			"2025-01-05 2025-04-10 false;",
			"2025-04-01 915 30 885 2950.0;2025-03-01 30 - 30 -;2025-01-01 20 - 20 -;",
			"South 20 0 20;North 10 0 10; 0 0 0;north  0 0 0;- 0 0 0;",
		},
		"cohort-retention": {"2025-01-01 2 0.0 50.0 0.0;2025-03-01 1 100.0 - -;2025-04-01 1 - - -;", "1 3 1 33.3;2 2 1 50.0;3 2 0 0.0;"},
	}
	for _, s := range bundled() {
		var got []string
		for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(s.Body, -1) {
			result, err := db.Guarded(t.Context(), block[1], 20)
			if err != nil {
				t.Fatalf("%s: %v\n%s", s.Name, err, block[1])
			}
			text := ""
			for _, row := range result.Cells {
				var values []string
				for _, cell := range row {
					values = append(values, map[bool]string{false: cell.Text, true: "-"}[cell.Null])
				}
				text += strings.Join(values, " ") + ";"
			}
			got = append(got, text)
		}
		if !reflect.DeepEqual(got, want[s.Name]) {
			t.Errorf("%s gave %q", s.Name, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(churn)
	f.Add("---\n---")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parse(text, "folder"); err == nil && strings.Contains(s.Name+s.Description, "\n") {
			t.Errorf("%+v would break the list of skills", s)
		}
	})
}
