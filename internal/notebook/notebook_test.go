package notebook

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/display"
)

// asJupyterWrites is nbformat's own layout, with parts that this package knows nothing of.
const asJupyterWrites = `{
 "cells": [
  {
   "cell_type": "code",
   "execution_count": 3,
   "id": "a",
   "metadata": {
    "other": 12345678901234567890.10
   },
   "outputs": [
    {
     "data": {
      "application/x+json": {
       "n": 7
      }
     },
     "metadata": {},
     "output_type": "display_data"
    }
   ],
   "source": [
    "SELECT '<ü>'\n",
    "WHERE $region"
   ]
  },
  {
   "cell_type": "from the future",
   "id": "b",
   "metadata": {},
   "novel": true,
   "source": {
    "of": "another shape"
   }
  },
  {
   "cell_type": "without a source",
   "id": "c",
   "metadata": {}
  }
 ],
 "metadata": {},
 "nbformat": 4,
 "nbformat_minor": 6
}
`

func sample(t *testing.T) *Notebook {
	t.Helper()
	nb, err := parse(asJupyterWrites)
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func encoded(t *testing.T, nb *Notebook) string {
	t.Helper()
	data, err := nb.encode()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnUntouchedNotebookKeepsItsBytes(t *testing.T) {
	for name, content := range map[string]string{
		"clean":        asJupyterWrites,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(asJupyterWrites, "\n", "\r\n"),
	} {
		path := filepath.Join(t.TempDir(), "a.ipynb")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		nb, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := encoded(t, nb); got != asJupyterWrites {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestWriteKeepsTheLinkAndTheMode(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("real.ipynb", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("real.ipynb", "link.ipynb"); err != nil {
		t.Fatal(err)
	}
	if err := sample(t).Write("link.ipynb"); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat("real.ipynb"); err != nil || info.Mode() != 0o600 || info.Size() != int64(len(asJupyterWrites)) {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestCellsHaveDistinctIDsOnlyWhereTheFormatHasThem(t *testing.T) {
	nb := sample(t)
	nb.Cells = append(nb.Cells, nb.Cells[0], &Cell{Type: Code})
	if got := encoded(t, nb); strings.Count(got, `"id"`) != 5 || strings.Count(got, `"id": "a"`) != 1 {
		t.Errorf("got\n%s", got)
	}
	nb.Cells, nb.minor = []*Cell{{Type: Code}}, 4
	if got := encoded(t, nb); strings.Contains(got, `"id"`) {
		t.Errorf("got\n%s", got)
	}
}

func TestAnIDIsKeptOnlyIfItIsValid(t *testing.T) {
	longest := strings.Repeat("x", 64)
	for id, valid := range map[string]bool{
		"A-z_9": true, longest: true, longest + "x": false, "a b": false, "ü": false, "a.b": false, "": false,
	} {
		nb := sample(t)
		nb.Cells[0].fields["id"] = id
		if kept := strings.Contains(encoded(t, nb), `"id": "`+id+`"`); kept != valid {
			t.Errorf("%q: kept is %v", id, kept)
		}
	}
}

func TestARunSavesNothingTransientOrStale(t *testing.T) {
	nb, err := parse(`{"nbformat": 4, "nbformat_minor": 4,
		"metadata": {"orig_nbformat": "gone", "orig_nbformat_minor": "gone", "signature": "gone", "title": "kept",
			"papermill": {"parameters": {"region": "gone"}}},
		"cells": [
			{"cell_type": "markdown", "source": "gone", "metadata": {"tags": ["papermill-error-cell-tag"]}},
			{"cell_type": "markdown", "source": "kept", "metadata": {"papermill": {"status": "gone"}}},
			{"cell_type": "code", "source": "", "metadata": {"tags": ["skip-execution"], "execution": {"at": "kept"}}},
			{"cell_type": "code", "source": "kept", "outputs": [{"output_type": "stream", "text": "gone"}],
				"metadata": {"trusted": "gone", "execution": {"at": "gone"}, "papermill": {"status": "gone"}, "name": "kept"}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	err = nb.Run(t.Context(), func(context.Context, string, display.Sink) *Failure { return nil }, func(*Cell) {})
	if got := encoded(t, nb); err != nil || strings.Contains(got, "gone") || strings.Count(got, "kept") != 5 {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestABrokenNotebookIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "it is empty",
		"SELECT 1":                        "line 1 is not JSON",
		"{\n\"cells\": [\n<<<<<<< HEAD\n": "line 3 is not JSON",
		`{"cells": [`:                     "cut short",
		"{}\n{}":                          "more text follows",
		"[]":                              `no "nbformat"`,
		`{"nbformat": 3}`:                 "nbconvert --to notebook",
		`{"nbformat": 4}`:                 `no list of "cells"`,
		`{"nbformat": 4, "cells": [1]}`:   `cell 1: it has no "cell_type"`,
		`{"nbformat": 4, "cells": [{"cell_type": "code", "source": [1]}]}`: `"source" is not text`,
		`{"nbformat": 4, "cells": [{"cell_type": "Code", "source": ""}]}`:  "not code, markdown or raw",
		strings.Repeat("[", 100_000):                                       "max depth",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestDecode(t *testing.T) {
	output := sample(t).Cells[0].Outputs[0]
	var value struct{ N int }
	if found, err := output.Decode("application/x+json", &value); !found || err != nil || value.N != 7 {
		t.Errorf("got %v, %v, %v", value, found, err)
	}
	if found, _ := output.Decode("application/y+json", &value); found {
		t.Error("found a type that is not there")
	}
}

func TestRunRecordsWhatAClientWouldSave(t *testing.T) {
	plain := func(text string) display.Bundle { return display.Bundle{Data: map[string]any{"text/plain": text}} }
	nb := sample(t)
	err := nb.Run(t.Context(), func(_ context.Context, _ string, out display.Sink) *Failure {
		out.Update("id", plain("cleared"))
		out.Stdout("cleared")
		out.Clear()
		out.Update("id", plain("replaced"))
		out.Stdout("a")
		out.Update("id", plain("updated"))
		out.Stdout("b")
		out.Stderr("c")
		out.Result(plain("result"))
		return nil
	}, func(*Cell) {})
	var texts []string
	for _, output := range nb.Cells[0].Outputs {
		texts = append(texts, output.Text())
	}
	if got := strings.Join(texts, " "); err != nil || got != "updated ab c result" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnUnsavableOutputFailsOnlyItsCell(t *testing.T) {
	nb := sample(t)
	err := nb.Run(t.Context(), func(_ context.Context, _ string, out display.Sink) *Failure {
		out.Show(display.Bundle{Data: map[string]any{"application/json": math.NaN()}})
		return nil
	}, func(*Cell) {})
	if err == nil || !strings.Contains(encoded(t, nb), "could not be saved") {
		t.Errorf("got %v", err)
	}
}

func TestNumbersAreReadAsPythonReadsThem(t *testing.T) {
	for value, want := range map[string]string{
		"0": "0", "+7": "7", " 7 ": "7", "1_0": "10", "123456789012345678901234567890": "123456789012345678901234567890",
		"0.5": "'0.5'::DOUBLE", ".5": "'.5'::DOUBLE", "5.": "'5.'::DOUBLE", "1E3": "'1E3'::DOUBLE",
		"1e999": "'+Inf'::DOUBLE", "-nan": "'NaN'::DOUBLE", "Infinity": "'+Inf'::DOUBLE",
		"007": "'007'", "-01": "'-01'", "01.5": "'01.5'", "0x1F": "'0x1F'", "1__0": "'1__0'", "1,5": "'1,5'", ".": "'.'",
	} {
		if got := (Parameter{Value: value}).literal(); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

// FuzzParse checks that whatever can be read is written in a form that reads back the same.
func FuzzParse(f *testing.F) {
	f.Add(asJupyterWrites)
	f.Add(`{"nbformat": 4, "cells": [{"cell_type": "code", "source": "a\r\nb", "outputs": [null]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		nb, err := parse(text)
		if err != nil {
			return
		}
		once := encoded(t, nb)
		if nb, err = parse(once); err != nil || encoded(t, nb) != once {
			t.Fatalf("%s\nreads back differently: %v", once, err)
		}
	})
}
