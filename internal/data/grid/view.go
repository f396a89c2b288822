package grid

import (
	"context"
	"fmt"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// view is the user's sort and filters.
type view struct {
	Sort []struct {
		Column     int  `json:"column"`
		Descending bool `json:"descending"`
	} `json:"sort"`
	Filters []struct {
		Column int    `json:"column"`
		Text   string `json:"text"`
	} `json:"filters"`
}

// clauses returns a WHERE clause, or nothing, and the keys of an ORDER BY, for columns that SQL knows by names.
func (v view) clauses(result duck.Shown, names []string) (where string, keys []string, err error) {
	columns, sorted := result.First.Columns, make([]bool, len(names))
	var conditions []string
	for _, filter := range v.Filters {
		if err := checkColumn(filter.Column, columns); err != nil {
			return "", nil, err
		}
		column := columns[filter.Column]
		test, err := condition(names[filter.Column], column, filter.Text)
		if err != nil {
			return "", nil, fmt.Errorf("Filter on %s: %w", column.Name, err)
		}
		conditions = append(conditions, test)
	}
	if len(conditions) > 0 {
		where = "\nWHERE " + strings.Join(conditions, "\n  AND ")
	}
	for _, key := range v.Sort {
		if err := checkColumn(key.Column, columns); err != nil {
			return "", nil, err
		}
		direction := " ASC"
		if key.Descending {
			direction = " DESC"
		}
		keys, sorted[key.Column] = append(keys, names[key.Column]+direction+" NULLS LAST"), true
	}
	// Only the values can break ties in a way that another run repeats, if the rows have no order of their own.
	for i, name := range names {
		if result.Unordered && len(v.Sort) > 0 && !sorted[i] {
			keys = append(keys, name)
		}
	}
	return where, keys, nil
}

func checkColumn(index int, columns []table.Column) error {
	if index < 0 || index >= len(columns) {
		return fmt.Errorf("the result has no column %d", index)
	}
	return nil
}

// condition turns what the user typed under a column's name into SQL, in which that text is only ever a literal.
func condition(name string, column table.Column, text string) (string, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "null":
		return name + " IS NULL", nil
	case "not null":
		return name + " IS NOT NULL", nil
	}
	for _, operator := range []string{">=", "<=", "!=", "<>", "=", ">", "<"} {
		if operand, ok := strings.CutPrefix(text, operator); ok {
			return comparison(name, column, operator, operand)
		}
	}
	if low, high, ok := strings.Cut(text, ".."); ok && low != "" && high != "" && column.Type != "VARCHAR" {
		from, err := comparison(name, column, ">=", low)
		if err != nil {
			return "", err
		}
		to, err := comparison(name, column, "<=", high)
		return from + " AND " + to, err
	}
	if column.Numeric() {
		return comparison(name, column, "=", text)
	}
	if column.Type != "VARCHAR" {
		name += "::VARCHAR"
	}
	return "contains(lower(" + name + "), lower(" + sqltext.Literal(text) + "))", nil
}

var number = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func comparison(name string, column table.Column, operator, operand string) (string, error) {
	operand = strings.TrimSpace(operand)
	// Quotes keep spaces, and the empty text.
	if len(operand) >= 2 && operand[0] == '\'' && operand[len(operand)-1] == '\'' {
		operand = operand[1 : len(operand)-1]
	} else if operand == "" {
		return "", fmt.Errorf("a value must follow %s.", operator)
	}
	literal := sqltext.Literal(operand)
	switch {
	case holdsDates(column):
		return dateComparison(name, operator, operand)
	case !column.Numeric():
	case !number().MatchString(operand) && operand != "inf" && operand != "-inf" && operand != "nan":
		return "", fmt.Errorf("%q is not a number. Write it as in 42, > 2.5 or 10..20.", operand)
	case column.Type != "FLOAT" && column.Type != "DOUBLE" && number().MatchString(operand):
		// A string takes the column's type, which suits a float but would round 2.5 for an integer.
		literal = operand
	}
	return name + " " + operator + " " + literal, nil
}

const onlyHere = "-- No query can safely make these rows again, so this one works only until the kernel restarts.\n" +
	"-- To keep them, store it with name << QUERY.\n"

// exportSQL is the view as a query that the user can paste into a cell.
func (s *Server) exportSQL(ctx context.Context, result duck.Shown, v view) (string, error) {
	source, caution := result.SQL, ""
	if source == "" {
		source, caution = result.Query, onlyHere
	}
	if len(v.Filters)+len(v.Sort) == 0 {
		return caution + source, nil
	}
	names := make([]string, len(result.Names))
	for i, name := range result.Names {
		names[i] = s.db.Quote(ctx, name)
	}
	where, keys, err := v.clauses(result, names)
	from, ok := sql.Analyze(source).WholeRelation()
	if !ok {
		from = "(\n" + source + "\n)"
	}
	query := caution + "SELECT *\nFROM " + from + where
	if len(keys) > 0 {
		if !result.Unordered {
			keys = append(keys, "row_number() OVER ()")
		}
		query += "\nORDER BY " + strings.Join(keys, ", ")
	}
	return query, err
}
