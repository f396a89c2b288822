package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"scaup/internal/sys/textfile"
)

const newestMinor = 5

// Read reads a notebook file.
func Read(path string) (*Notebook, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	nb, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable notebook: %w", path, err)
	}
	return nb, nil
}

func parse(text string) (*Notebook, error) {
	fields, err := decodeObject(text)
	if err != nil {
		return nil, err
	}
	switch major := integer(fields["nbformat"]); {
	case major == 0:
		return nil, errors.New(`it has no "nbformat" number`)
	case major != 4:
		return nil, fmt.Errorf("it is in nbformat %d, not 4; `jupyter nbconvert --to notebook` converts older ones", major)
	}
	cells, ok := fields["cells"].([]any)
	if !ok {
		return nil, errors.New(`it has no list of "cells"`)
	}
	nb := &Notebook{Metadata: object(fields["metadata"]), fields: fields, minor: integer(fields["nbformat_minor"])}
	for i, value := range cells {
		cell, err := parseCell(object(value), nb.minor)
		if err != nil {
			return nil, fmt.Errorf("cell %d: %w", i+1, err)
		}
		nb.Cells = append(nb.Cells, cell)
	}
	return nb, nil
}

func decodeObject(text string) (map[string]any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	// Numbers in other tools' metadata and outputs must keep every digit.
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	lineAt := func(offset int64) int { return 1 + strings.Count(text[:min(offset, int64(len(text)))], "\n") }
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("line %d is not JSON: %w", lineAt(max(syntax.Offset-1, 0)), err)
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil:
		return nil, fmt.Errorf("its JSON is cut short: %w", err)
	case strings.TrimSpace(text[decoder.InputOffset():]) != "":
		return nil, fmt.Errorf("more text follows the end of its JSON on line %d", lineAt(decoder.InputOffset()))
	}
	return object(value), nil
}

func parseCell(fields map[string]any, minor int64) (*Cell, error) {
	kind, ok := fields["cell_type"].(string)
	if !ok {
		return nil, errors.New(`it has no "cell_type"`)
	}
	cell := &Cell{Type: kind, Metadata: object(fields["metadata"]), fields: fields}
	if !cell.known() {
		// In a version that has no other types, a misspelt "code" would be skipped in silence.
		if minor <= newestMinor {
			return nil, fmt.Errorf(`its "cell_type" is %q, not code, markdown or raw`, kind)
		}
		return cell, nil
	}
	if cell.Source, ok = joinLines(fields["source"]); !ok {
		return nil, errors.New(`its "source" is not text`)
	}
	cell.Count = int(integer(fields["execution_count"]))
	outputs, _ := fields["outputs"].([]any)
	for _, output := range outputs {
		cell.Outputs = append(cell.Outputs, object(output))
	}
	return cell, nil
}

// object gives an empty object for anything that is not one, since nbformat allows no null there.
func object(value any) map[string]any {
	if fields, _ := value.(map[string]any); fields != nil {
		return fields
	}
	return map[string]any{}
}

func integer(value any) int64 {
	number, _ := value.(json.Number)
	n, _ := number.Int64()
	return n
}
