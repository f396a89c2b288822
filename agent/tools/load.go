package tools

import (
	"context"
	"encoding/json"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/data/load"
	"scaup/internal/table"
)

var loadData = agent.Tool{
	Name:        "load_data",
	Description: "Load a CSV, JSON, Parquet, Excel, SQLite or zip file, or a link, into a new table.",
	Default:     agent.Ask,
	Core:        true,
	// A link can carry data out, so leave to read the user's files is not leave to follow one.
	Extra: &agent.Permission{Name: "download", Needed: func(args json.RawMessage) bool {
		var a loadDataArgs
		return json.Unmarshal(args, &a) != nil || load.IsLink(a.FilePath)
	}},
	Handler: agent.Func(runLoadData),
}

type loadDataArgs struct {
	FilePath  string `json:"file_path"`
	TableName string `json:"table_name"`
	Sheet     string `json:"sheet,omitempty" jsonschema:"a sheet, or a table of a database or zip"`
}

func (a loadDataArgs) options(t *agent.Turn) load.Options {
	return load.Options{Table: a.TableName, Sheet: a.Sheet, Encoding: t.Encoding, Careful: true, Progress: t.Out}
}

// runLoadData takes no flag but the sheet: what a file leaves open is for the user to settle, not for a model to guess.
func runLoadData(ctx context.Context, t *agent.Turn, a loadDataArgs) (agent.Result, error) {
	report, err := load.Load(ctx, t.DB, a.FilePath, a.options(t))
	if err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddLoad(a.FilePath, a.Sheet, report.Table)
	t.Evidence.AddOverview(report.SQL, &table.Profile{Rows: report.Rows})
	showLoad(t, report)
	if len(report.Warnings) > 0 {
		return agent.Textf("%s\nOnly the user can pass flags, with %%load. Mention a warning that bears on the answer.", report), nil
	}
	return agent.Textf("%s", report), nil
}

// Detail tells the user what an approval would download or replace.
func (a loadDataArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	detail, err := load.Replaces(ctx, t.DB, a.FilePath, a.options(t))
	if load.IsLink(a.FilePath) {
		detail = strings.TrimSpace("This downloads the link, whose server sees all of it.\n" + detail)
	}
	return detail, err
}

func showLoad(t *agent.Turn, report *load.Report) {
	t.Progress(display.Count(report.Rows, "row"))
	report.Show(t.Out)
}
