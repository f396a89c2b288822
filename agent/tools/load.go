package tools

import (
	"context"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/data/load"
)

var loadData = agent.Tool{
	Name:        "load_data",
	Description: "Load a local CSV, JSON, Parquet, Arrow or xlsx file into a new table.",
	Default:     agent.Ask,
	Core:        true,
	Handler:     agent.Func(runLoadData),
}

type loadDataArgs struct {
	FilePath  string `json:"file_path"`
	TableName string `json:"table_name"`
	Sheet     string `json:"sheet,omitempty" jsonschema:"xlsx only"`
}

func (a loadDataArgs) options(t *agent.Turn) load.Options {
	return load.Options{Table: a.TableName, Sheet: a.Sheet, Encoding: t.Encoding, Careful: true}
}

// runLoadData takes no flag but the sheet: what a file leaves open is for the user to settle, not for a model to guess.
func runLoadData(ctx context.Context, t *agent.Turn, a loadDataArgs) (agent.Result, error) {
	report, err := load.Load(ctx, t.DB, a.FilePath, a.options(t))
	if err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddLoad(a.FilePath, a.Sheet, report.Table)
	showLoad(t, report)
	if len(report.Warnings) > 0 {
		return agent.Textf("%s\nOnly the user can pass flags, with %%load. Mention a warning that bears on the answer.", report), nil
	}
	return agent.Textf("%s", report), nil
}

// Detail tells the user which table an approval would replace.
func (a loadDataArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	return load.Replaces(ctx, t.DB, a.FilePath, a.options(t))
}

func showLoad(t *agent.Turn, report *load.Report) {
	t.Progress(display.Count(report.Rows, "row"))
	report.Show(t.Out)
}
