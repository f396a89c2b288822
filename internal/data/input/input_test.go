package input

import (
	"encoding/json"
	"strings"
	"testing"

	"scaup/display"
	"scaup/internal/duck"
)

func open(t *testing.T) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// control makes one for the variable x, which is given the default if that is not empty.
func control(t *testing.T, db *duck.DB, usual string, spec Spec) *Control {
	t.Helper()
	statement := "SET VARIABLE x = " + usual
	if usual == "" {
		statement = "RESET VARIABLE x"
	}
	if err := db.Exec(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
	spec.Name = "x"
	c, err := New(t.Context(), db, spec)
	if err != nil {
		t.Fatalf("%s, %+v: %v", usual, spec, err)
	}
	return c
}

func stored(t *testing.T, db *duck.DB) string {
	t.Helper()
	found, err := db.Query(t.Context(), "SELECT typeof($x) || ' ' || coalesce($x::VARCHAR, 'NULL')")
	if err != nil {
		t.Fatal(err)
	}
	return found.Cells[0][0].Text
}

func asJSON(values []*string) string {
	text, _ := json.Marshal(values)
	return string(text)
}

func TestTheTypeChoosesTheControl(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		usual string
		spec  Spec
		want  string
	}{
		{"true", Spec{}, "checkbox"},
		{"'a'", Spec{}, "text"},
		{"NULL", Spec{}, "text"},
		{"INTERVAL 1 DAY", Spec{}, "text"},
		{"DATE '2024-01-01'", Spec{}, "date"},
		{"3", Spec{}, "number 1"},
		{"0.5", Spec{Min: "0"}, "number"},
		{"3", Spec{Min: "-5", Max: "5"}, "slider 1"},
		{"0", Spec{Min: "0", Max: "0.5"}, "slider 0.001"},
		{"0.5", Spec{Min: "0", Max: "1"}, "slider 0.01"},
		{"", Spec{Min: "-1e-3", Max: "1", Step: "0.25"}, "slider 0.25"},
		{"'b'::ENUM('b', 'a')", Spec{}, `list ["b","a"]`},
		{"", Spec{Choices: "unnest([3, 10, 2])"}, `list ["3","10","2"]`},
		{"", Spec{Choices: "unnest([3, NULL, 10, 2, 3])"}, `list ["2","3","10",null]`},
		{"NULL", Spec{Choices: "(SELECT 1 AS id, 'a' AS X)"}, `list [null,"a"]`},
		{"['a']", Spec{Choices: "unnest(['a', 'b'])"}, `checkboxes ["a","b"]`},
	} {
		form := control(t, db, c.usual, c.spec).form
		got := strings.TrimSpace(form.Control + " " + form.Step)
		if form.Choices != nil {
			got += " " + asJSON(form.Choices)
		}
		if got != c.want {
			t.Errorf("%s, %+v: got %s, want %s", c.usual, c.spec, got, c.want)
		}
	}
}

func TestAValueIsBoundAndNeverRounded(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		usual       string
		spec        Spec
		value, want string
	}{
		{"'a'", Spec{}, "'; DROP TABLE t; -- $y ?", "VARCHAR '; DROP TABLE t; -- $y ?"},
		{"true", Spec{}, "false", "BOOLEAN false"},
		{"1", Spec{}, "-7", "INTEGER -7"},
		{"1", Spec{}, "1e3", "INTEGER 1000"},
		{"1", Spec{}, "9007199254740993", "BIGINT 9007199254740993"},
		{"1", Spec{}, "2.5", "2.5 is not a whole number"},
		{"1", Spec{}, "1; SELECT 2", "1; SELECT 2 is not a number"},
		{"0", Spec{Min: "0", Max: "0.5"}, "0.25", "DECIMAL(3,2) 0.25"},
		{"0.5", Spec{}, "0.7", "DECIMAL(2,1) 0.7"},
		{"0.5", Spec{}, "120.55", "DECIMAL(5,2) 120.55"},
		{"0.5::DOUBLE", Spec{}, "0.1", "DOUBLE 0.1"},
		{"5", Spec{Min: "1", Max: "9"}, "10", "10 is above the maximum, 9"},
		{"DATE '2024-01-01'", Spec{Min: "2024-01-01"}, "2023-12-31", "2023-12-31 is below the minimum, 2024-01-01"},
		{"DATE '2024-01-01'", Spec{}, "2024-02-29", "DATE 2024-02-29"},
		{"DATE '2024-01-01'", Spec{}, "2024-02-29 10:00", "'2024-02-29 10:00' is not a value of the type DATE"},
		{"INTERVAL 1 DAY", Spec{}, "2 weeks", "INTERVAL 14 days"},
		{"[1]", Spec{}, "[2, 3]", "INTEGER[] [2, 3]"},
		{"1", Spec{Choices: "range(5)"}, "3", "INTEGER 3"},
		{"1", Spec{Choices: "range(5)"}, "5", "5 is not among the choices"},
		{"1", Spec{Choices: "unnest([1.0, 2.5])"}, "2.5", "DECIMAL(2,1) 2.5"},
		{"'b'::ENUM('b', 'a')", Spec{}, "a", "ENUM('b', 'a') a"},
	} {
		input := control(t, db, c.usual, c.spec)
		before := stored(t, db)
		err := input.Set(t.Context(), db, &c.value, nil)
		got := stored(t, db)
		if err != nil && got == before {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s set to %s: got %s (%v), want %s", c.usual, c.value, got, err, c.want)
		}
	}
}

func TestCheckboxesKeepAwkwardText(t *testing.T) {
	db := open(t)
	c := control(t, db, "[]", Spec{Choices: `unnest(['a, b', 'NULL', NULL, '', ' x', 'it''s', '[\]', '"'])`})
	for _, chosen := range [][]*string{c.form.Choices, nil} {
		if err := c.Set(t.Context(), db, nil, chosen); err != nil {
			t.Fatal(err)
		}
		form, err := c.Read(t.Context(), db)
		if err != nil || form.Control != display.CheckboxesControl || form.Warning != "" || len(form.Chosen) != len(chosen) ||
			len(chosen) > 0 && asJSON(form.Chosen) != asJSON(chosen) {
			t.Errorf("chose %s, and read %s (%s, %v)", asJSON(chosen), asJSON(form.Chosen), form.Warning, err)
		}
	}
}
