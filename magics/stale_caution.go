package magics

import (
	"cmp"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/magics/internal/jupysql"
)

// repeatableMagics do the same however often they run, and call no model.
var repeatableMagics = []string{"load", "export", "tables", "describe", "connect", "format", "chart", "report", "check", "input",
	"stale", "config", "help", "model", "profile", "tools", "skills", "rules", "context"}

// cautionCheck reads a cell for what is not safe to repeat. Its methods give a clause, such as "asks a model", or "".
type cautionCheck struct {
	*Call
	// made holds the tables that the cell has made so far, which it may change as it likes.
	made map[string]bool
}

func (c *cautionCheck) cell(source string) string {
	source, err := jupysql.Cell(strings.ReplaceAll(source, "\r\n", "\n"))
	if err != nil || isParameterCell(source) {
		return ""
	}
	steps, _, err := parseCell(c.magics, source)
	// A cell that cannot be read runs nothing.
	for i := 0; err == nil && i < len(steps); i++ {
		if caution := c.step(steps[i]); caution != "" {
			return caution
		}
	}
	return ""
}

func (c *cautionCheck) step(s step) string {
	engine := cmp.Or(strings.Join(s.flags[onFlag.Name], ""), c.jupysql.engine)
	switch m := s.magic; {
	case m == nil || m.Name == "check" || m.Name == "sql" && engine == "":
		return c.statements(s.body, strings.Join(s.flags[saveFlag.Name], ""))
	case m.Name == "sql":
		return c.remote(engine, s.body)
	case m.Name == "load" && len(s.args) == 3:
		c.made[sql.Fold(s.args[2])] = true
	case m.Name == "run" && len(s.args) == 1:
		return c.file(s.args[0])
	case m.Name == "agent":
		return "asks a model"
	case !slices.Contains(repeatableMagics, m.Name):
		return "runs " + m.spelling() + ", whose effects are not known"
	}
	return ""
}

func (c *cautionCheck) statements(text, savedAs string) string {
	all := sql.Analyze(text).Split()
	for i, s := range all {
		name, query, stores := cutAssignment(s.Text)
		if stores {
			s = sql.Analyze(query)
		} else if name = ""; i == len(all)-1 {
			name = savedAs
		}
		if caution := c.statement(s, name); caution != "" {
			return caution
		}
	}
	return ""
}

// statement is given the table that stores its result, if any.
func (c *cautionCheck) statement(s *sql.Statement, stored string) string {
	w, reads := s.Writes(), s.Reads(nil)
	changed := w.Relations
	if s.Begins("CREATE") && len(changed) > 0 {
		stored, changed = changed[0].Name(), nil
	} else if s.Begins("DROP") && s.Has("EXISTS") {
		changed = nil
	}
	if slices.ContainsFunc(reads.Tables, func(p sql.Path) bool { return sql.SameName(p.Name(), stored) }) {
		changed = append(changed, sql.Path{stored})
	}
	for _, table := range changed {
		if !c.made[sql.Fold(table.Name())] {
			return "changes " + table.String() + " in place"
		}
	}
	c.made[sql.Fold(stored)] = c.made[sql.Fold(stored)] || !w.IfAbsent
	switch {
	case slices.Contains(reads.Functions, "llm"):
		return "calls a model"
	case len(w.Files) > 0 && s.Has("APPEND"):
		return "adds to " + w.Files[0]
	case w.Unknown, len(w.Schemas) > 0 && !s.Begins("DETACH"), slices.Contains(reads.Functions, "nextval"):
		return "may change stored data"
	}
	return ""
}

func (c *cautionCheck) remote(name, script string) string {
	engine, err := c.engines.Find(name)
	if err != nil || slices.ContainsFunc(engine.Dialect.Split(script), func(statement string) bool {
		if _, query, stores := cutAssignment(statement); stores {
			statement = query
		}
		return engine.CheckReadOnly(statement) != nil
	}) {
		return "may write to " + name
	}
	return ""
}

func (c *cautionCheck) file(name string) string {
	const unknown = "runs a file that could not be checked"
	file, err := c.findRunnable(name)
	if err != nil {
		return unknown
	}
	if c.refuseCycle(file) != nil {
		return ""
	}
	c.running = append(c.running, file)
	defer func() { c.running = c.running[:len(c.running)-1] }()
	cells, err := readCells(file.path)
	if err != nil {
		return unknown
	}
	for _, cell := range cells {
		if caution := c.cell(cell.text); caution != "" {
			return caution
		}
	}
	return ""
}
