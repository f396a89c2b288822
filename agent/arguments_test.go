package agent

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
)

type sampleArgs struct {
	SQL       string   `json:"sql" jsonschema:"A query"`
	TableName string   `json:"table_name,omitempty"`
	Kind      string   `json:"kind,omitempty" enum:"bar,line"`
	Limit     int      `json:"limit,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

var sample = Func(func(context.Context, *Turn, sampleArgs) (Result, error) { return Result{}, nil })

func TestSchemaComesFromTheStruct(t *testing.T) {
	const want = `{"type":"object","properties":{"sql":{"type":"string","description":"A query"},"table_name":{"type":"string"},` +
		`"kind":{"type":"string","enum":["bar","line"]},"limit":{"type":"integer"},"tags":{"type":"array","items":{"type":"string"}}},"required":["sql"]}`
	if got := string(sample.Schema()); got != want {
		t.Errorf("got %s", got)
	}
}

var sloppy = map[string]string{
	`{"sql": "a < b"}`:                                     `{"sql":"a < b"}`,
	`"{\"sql\": \"q\"}"`:                                   `{"sql":"q"}`,
	"```json\n{\"sql\": \"q\"}\n```":                       `{"sql":"q"}`,
	`{'sql': 'it\'s "x"', kind: None,}`:                    `{"sql":"it's \"x\""}`,
	"{\"sql\": \"a\nb ~ '\\d'\"":                           `{"sql":"a\nb ~ '\\d'"}`,
	`{"sql": "q"}}`:                                        `{"sql":"q"}`,
	`SELECT 'x', 1`:                                        `{"sql":"SELECT 'x', 1"}`,
	`{"arguments": {"query": "q"}}`:                        `{"sql":"q"}`,
	`{"SQL": "q", "table": "t", "kind": "Bar "}`:           `{"kind":"bar","sql":"q","table_name":"t"}`,
	`{"sql": ["q"], "limit": "5", "tags": "a, b"}`:         `{"limit":5,"sql":"q","tags":["a","b"]}`,
	`{"sql": 9007199254740993, "tags": "['a']", "x": 1e3}`: `{"sql":"9007199254740993","tags":["a"]}`,
}

func TestSloppyArgumentsAreRepaired(t *testing.T) {
	for text, want := range sloppy {
		got, ignored, err := sample.schema().repair(text)
		if err != nil || string(got) != want || (len(ignored) > 0) != strings.Contains(text, `"x": `) {
			t.Errorf("%s: got %s, ignored %v, %v; want %s", text, got, ignored, err, want)
		}
	}
}

func TestALongerNameFillsNoOptionalArgument(t *testing.T) {
	got, ignored, err := sample.schema().repair(`{"sql_query": "q", "limit_label": 5}`)
	if err != nil || string(got) != `{"sql":"q"}` || len(ignored) != 1 {
		t.Errorf("got %s, ignored %v, %v", got, ignored, err)
	}
}

func TestArgumentsAreNotGuessed(t *testing.T) {
	for _, text := range []string{``, `{"sql": "SELECT a FROM t WHERE`, `{"one": "a", "two": "b"}`, `{"sql": null}`, `{"sql": "a"}{"sql": "b"}`, `["a", "b"]`} {
		if got, _, err := sample.schema().repair(text); err == nil {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAForeignSchemaKeepsWhatItDoesNotList(t *testing.T) {
	const text = `{"extra":null,"id":1}`
	for _, raw := range []string{`{"properties": {"id": {"type": ["integer", "null"]}}}`, `{"properties": {"id": true}}`} {
		if got, _, err := parseSchema(json.RawMessage(raw)).repair(text); err != nil || string(got) != text {
			t.Errorf("%s: got %s, %v", raw, got, err)
		}
	}
}

func TestApprovalPromptHidesNothing(t *testing.T) {
	got := approvalPrompt(Tool{Name: "run"}, json.RawMessage(`{"command": "ls\ny, always: \u001b[8m\u202e\r", "n": 2}`), "3 calls")
	if want := "Allow run?\n  command: ls\n  | y, always: \\x1b[8m\\u202e\\r\n  n: 2\n3 calls\ny, always, or a reason to refuse: "; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzRepair(f *testing.F) {
	for text := range sloppy {
		f.Add(text)
		f.Add(`<tool_call>{"name": "f", "arguments": ` + text + "}")
	}
	f.Fuzz(func(t *testing.T, text string) {
		callsInText(text, func(string) bool { return true })
		args, _, err := sample.schema().repair(text)
		if err != nil {
			return
		}
		if again, _, err := sample.schema().repair(string(args)); err != nil || !json.Valid(again) || again[0] != '{' {
			t.Errorf("%q became %s, and then %s, %v", text, args, again, err)
		}
	})
}
