package magics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/python"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// pythonMagics runs the JupySQL magics of Python cells, as it would those of any other cell.
type pythonMagics struct{ *Interpreter }

// pythonCaller is one such magic while it runs. It is the sink too, since Python must place the outputs among its own.
type pythonCaller struct {
	display.Discard
	python.MagicCall
	// values are the call's Literals, evaluated.
	values duck.Variables
	reply  python.MagicReply
}

func (p *pythonCaller) Show(b display.Bundle)   { p.reply.Outputs = append(p.reply.Outputs, b) }
func (p *pythonCaller) Result(b display.Bundle) { p.Show(b) }

func (m pythonMagics) Run(ctx context.Context, call python.MagicCall) (python.MagicReply, error) {
	m.jupysql.calling.Lock()
	defer m.jupysql.calling.Unlock()
	caller := &pythonCaller{MagicCall: call, values: duck.Variables{}}
	for name, literal := range call.Literals {
		found, err := m.DB().Query(ctx, "SELECT "+literal)
		if err != nil {
			return caller.reply, err
		}
		value := found.Cells[0][0]
		caller.values[name] = duck.Variable{Text: value.Text, Null: value.Null, Type: found.Columns[0].Type}
	}
	m.jupysql.caller = caller
	defer func() { m.jupysql.caller = nil }()
	err := m.runText(ctx, call.Cell, lineLabel{}, caller, true)
	return caller.reply, present(err)
}

func (m pythonMagics) TakeAssigned() map[string]string {
	m.jupysql.calling.Lock()
	defer m.jupysql.calling.Unlock()
	assigned := m.jupysql.assigned
	m.jupysql.assigned = map[string]string{}
	return assigned
}

func (m pythonMagics) Render(ctx context.Context, first array.RecordReader, total int64) (display.Bundle, error) {
	table, err := m.DB().PageArrow(ctx, first, m.settings.maxRows)
	if err != nil {
		return display.Bundle{}, err
	}
	table.Rows, table.Exact = total, true
	return display.Table(table, m.formats), nil
}

// takesRows reports whether the statement's rows go to Python, and not on the screen.
func (p *pythonCaller) takesRows(s sqlStatement) bool {
	return p != nil && s.final && (!p.Shown || s.name != "")
}

// awaitsFrames asks Python for the frames that the statements read by name. If it does, nothing may run yet.
func (c *Call) awaitsFrames(ctx context.Context, statements []string) (bool, error) {
	caller := c.jupysql.caller
	if caller == nil || len(caller.Frames) == 0 {
		return false, nil
	}
	for _, text := range statements {
		_, err := c.replaceFrames(ctx, readSQLStatement(text).query, func(name string) string {
			if caller.Frames[name] == "" && !slices.Contains(caller.reply.Needs, name) {
				caller.reply.Needs = append(caller.reply.Needs, name)
			}
			return ""
		})
		if err != nil {
			return false, err
		}
	}
	if name := strings.Join(caller.reply.Needs, ", "); name != "" && c.Has("no-execute") {
		return false, fmt.Errorf("a saved query cannot read Python's %s later on. Store the frame first, with %%sql --persist", name)
	}
	return caller.reply.Needs != nil, nil
}

// replaceFrames replaces the name of each of Python's frames that no table or view has.
func (c *Call) replaceFrames(ctx context.Context, text string, table func(frame string) string) (string, error) {
	relations, err := c.DB().Relations(ctx)
	return sql.Analyze(text).ReplaceTables(func(name string) string {
		_, isFrame := c.jupysql.caller.Frames[name]
		if !isFrame || slices.ContainsFunc(relations, func(r duck.Relation) bool { return sql.SameName(r.Name, name) }) {
			return ""
		}
		return table(name)
	}), err
}

// withPythonValues puts Python's values and frames into a statement for DuckDB.
func (c *Call) withPythonValues(ctx context.Context, text string) (string, error) {
	caller := c.jupysql.caller
	if caller == nil {
		return text, nil
	}
	text = sqltext.Rewrite(text, func(t sqltext.Token) string {
		if literal, given := caller.Literals[t.Name()]; given && t.Kind == sqltext.Variable {
			return literal
		}
		return t.Text
	})
	if len(caller.Frames) == 0 {
		return text, nil
	}
	return c.replaceFrames(ctx, text, func(name string) string { return caller.Frames[name] })
}

// sendToPython runs a statement here. Before <<, a name is Python's variable and replaces no table.
func (c *Call) sendToPython(ctx context.Context, s sqlStatement) (err error) {
	if s.save != "" {
		if s.query, err = c.store(ctx, s.save, s.query); err != nil {
			return err
		}
	}
	caller := c.jupysql.caller
	caller.reply.Assign, caller.reply.Returns = s.name, s.name == "" || s.showsName
	return caller.Send(ctx, s.query)
}

// sendFromEngine passes the rows through DuckDB, so that they have the types that they would in a table.
func (c *Call) sendFromEngine(ctx context.Context, engine *remote.Connection, s sqlStatement, statement remote.Statement) (err error) {
	var table string
	if s.save != "" {
		table, err = engine.Save(ctx, c.DB(), statement, s.save)
	} else if table, err = engine.RunAside(ctx, c.DB(), statement); table != "" && err == nil {
		defer func() { err = errors.Join(err, c.DB().DropAside(ctx, table)) }()
	}
	if err != nil || table == "" {
		return err
	}
	s.query, s.save = "FROM "+table, ""
	return c.sendToPython(ctx, s)
}
