package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/data/load"
	"scaup/internal/duck"
	"scaup/internal/sandbox"
	"scaup/internal/sql/sqltext"
)

// sandboxTools is the source of the tools that work in the sandbox. Without an engine it has none.
type sandboxTools struct{}

func (sandboxTools) Close() error { return nil }

func (sandboxTools) Tools(ctx context.Context, t *agent.Turn) ([]agent.Tool, []error) {
	if !t.Profile.Sandbox.Enabled {
		return nil, nil
	}
	if _, err := t.Sandbox(ctx); err != nil {
		return nil, []error{fmt.Errorf("the sandbox tools are absent: %w", err)}
	}
	tools := []agent.Tool{
		{Name: "sandbox_run_python", Core: true, Handler: inSandbox(runPython),
			Description: "Run Python in /work. Only files last between runs. Images that it saves are shown to the user."},
		{Name: "sandbox_export_sql", Core: true, Handler: inSandbox(runExportSQL),
			Description: "Write all rows of a SELECT to a .csv or .parquet file in /work."},
		{Name: "sandbox_load_into_analysis", Core: true, Handler: inSandbox(runLoadIntoAnalysis),
			Description: "Load a CSV or Parquet file from /work into a table. Query it for the numbers that you quote."},
		{Name: "sandbox_run_shell", Handler: inSandbox(runShell), Description: "Run bash in /work. Skills' files are in /skills."},
		{Name: "sandbox_write_file", Handler: inSandbox(runWriteFile), Description: "Write a text file in /work."},
		{Name: "sandbox_copy_object", Handler: inSandbox(runCopyObject), Offered: hasObjects, Description: "Copy an object to a file in /work."},
		{Name: "sandbox_register_object", Handler: agent.Func(runSandboxRegisterObject), Description: "Show a file of /work to the user, and keep it as an object."},
		{Name: "sandbox_info", Handler: inSandbox(runSandboxInfo), Description: "Get the sandbox's limits, Python packages and files."},
	}
	for i := range tools {
		tools[i].Source, tools[i].Default = "sandbox", agent.Ask
	}
	return tools, nil
}

func inSandbox[A any](run func(context.Context, *agent.Turn, *sandbox.Sandbox, A) (agent.Result, error)) agent.Handler {
	return agent.Func(func(ctx context.Context, t *agent.Turn, args A) (agent.Result, error) {
		box, err := t.Sandbox(ctx)
		if err != nil {
			return agent.Result{}, err
		}
		return run(ctx, t, box, args)
	})
}

type pythonArgs struct {
	Code string `json:"code"`
}

func runPython(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, a pythonArgs) (agent.Result, error) {
	return runJob(ctx, t, box, sandbox.Job{Source: a.Code, Python: true})
}

type shellArgs struct {
	Command string `json:"command"`
}

func runShell(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, a shellArgs) (agent.Result, error) {
	return runJob(ctx, t, box, sandbox.Job{Source: a.Command})
}

func runJob(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, job sandbox.Job) (agent.Result, error) {
	var output strings.Builder
	job.Stdout = &output
	images, err := box.Watch(t.Out, func() error { return box.Run(ctx, job) })
	text := cmp.Or(bothEnds(output.String(), t.ResultTokens()), "It printed nothing.")
	for _, image := range images {
		text += fmt.Sprintf("\nShown to the user: %s", image)
	}
	if err != nil {
		// The last line of a traceback tells one failure from another.
		printed := strings.TrimSpace(output.String())
		return agent.Result{}, fmt.Errorf("%w: %.200s\n%s", err, printed[strings.LastIndexByte(printed, '\n')+1:], text)
	}
	return agent.Result{Text: text}, nil
}

// bothEnds keeps size bytes from each end of a long output, since a program says last why it failed.
func bothEnds(text string, size int) string {
	if left := len(text) - 2*size; left > 0 {
		text = fmt.Sprintf("%s\n[%d bytes are left out here.]\n%s", text[:size], left, text[len(text)-size:])
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
}

const infoScript = `import importlib.metadata, os, sys
print("Python", sys.version.split()[0])
print("Files:", *sorted(os.listdir())[:100])
print("Skills:", *(sorted(os.listdir("/skills")) if os.path.isdir("/skills") else []))
print("Packages:", *sorted({str(d.metadata["Name"]) for d in importlib.metadata.distributions()}))`

func runSandboxInfo(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, _ struct{}) (agent.Result, error) {
	result, err := runJob(ctx, t, box, sandbox.Job{Source: infoScript, Python: true})
	if _, failed := errors.AsType[*sandbox.ScriptError](err); failed {
		return agent.Textf("%s\nPython does not work: %v", box.Describe(), err), nil
	}
	return agent.Textf("%s\n%s", box.Describe(), result.Text), err
}

type writeFileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func runWriteFile(_ context.Context, _ *agent.Turn, box *sandbox.Sandbox, a writeFileArgs) (agent.Result, error) {
	return agent.Textf("Wrote %s.", a.Path), box.Write(a.Path, strings.NewReader(a.Content))
}

type copyObjectArgs struct {
	ObjectID string `json:"object_id"`
	Path     string `json:"path,omitempty"`
}

func runCopyObject(_ context.Context, t *agent.Turn, box *sandbox.Sandbox, a copyObjectArgs) (agent.Result, error) {
	o, data, err := t.Session.ReadObject(a.ObjectID)
	if err != nil {
		return agent.Result{}, err
	}
	path := cmp.Or(a.Path, o.Name)
	return agent.Textf("Copied %s to %s.", o.ID, path), box.Write(path, bytes.NewReader(data))
}

func runSandboxRegisterObject(ctx context.Context, t *agent.Turn, a registerObjectArgs) (_ agent.Result, err error) {
	if a.Path, err = sandbox.Local(a.Path); err != nil {
		return agent.Result{}, err
	}
	return runRegisterObject(ctx, t, a)
}

type exportSQLArgs struct {
	SQL      string `json:"sql"`
	FilePath string `json:"file_path"`
}

// Detail spares the user a question about a call that would fail.
func (a exportSQLArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	return "", t.DB.Guard(ctx, a.SQL)
}

func runExportSQL(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, a exportSQLArgs) (agent.Result, error) {
	if err := t.DB.Guard(ctx, a.SQL); err != nil {
		return agent.Result{}, err
	}
	columns, err := t.DB.Columns(ctx, a.SQL)
	if err != nil {
		return agent.Result{}, withColumns(ctx, t, a.SQL, err)
	}
	limited, cancel := context.WithTimeout(duck.Restrict(ctx), box.Timeout())
	defer cancel()
	exported, err := box.Export(limited, a.SQL, a.FilePath)
	if err != nil && limited.Err() != nil {
		err = fmt.Errorf("the export was stopped after %s. Filter or aggregate first", box.Timeout())
	}
	if err != nil {
		return agent.Result{}, err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name + " " + column.Type
	}
	rows := display.Count(exported.Rows, "row")
	t.Progress(rows)
	summary := fmt.Sprintf("Wrote %s to %s. Columns: %s", rows, a.FilePath, strings.Join(names, ", "))
	return agent.Result{Text: strings.Join(slices.Concat([]string{summary}, exported.Notes), "\n")}, nil
}

func runLoadIntoAnalysis(ctx context.Context, t *agent.Turn, box *sandbox.Sandbox, a loadDataArgs) (agent.Result, error) {
	report, err := box.Load(ctx, a.FilePath, load.Options{Table: a.TableName, Sheet: a.Sheet, Careful: true})
	if err != nil {
		return agent.Result{}, err
	}
	// A table whose only source is itself is one that a frozen report says it cannot rebuild.
	t.Evidence.AddSaved("FROM "+sqltext.Ident(report.Table), report.Table)
	showLoad(t, report)
	return agent.Textf("%s", report), nil
}
