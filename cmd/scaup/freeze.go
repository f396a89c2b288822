package main

import (
	"fmt"
	"os"
	"slices"

	"scaup/agent/freeze"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/notebook"
	"scaup/magics"
)

type freezeCommand struct {
	In  string `arg:"" type:"path" help:"A notebook that was saved with its answers."`
	Out string `arg:"" type:"path" optional:"" help:"Where to save it with reports in their place. Without this they are printed."`
}

func (c freezeCommand) Run() error {
	nb, err := notebook.Read(c.In)
	if err != nil {
		return err
	}
	var cells []*notebook.Cell
	var reports []string
	for i, cell := range nb.Cells {
		before, asks := magics.BeforeQuestion(cell.Source)
		if cell.Type != notebook.Code || !asks {
			cells = append(cells, cell)
			continue
		}
		frozen, err := freezeCell(cell)
		if err != nil {
			return fmt.Errorf("%s, cell %d: %w", c.In, i+1, err)
		}
		for _, remark := range frozen.Remarks {
			fmt.Fprintf(os.Stderr, "Cell %d: %s\n", i+1, remark)
		}
		if frozen.Cell != "" {
			// %%report takes a whole cell.
			if before != "" {
				cells = append(cells, &notebook.Cell{Type: notebook.Code, Source: before})
			}
			cell.Source, cell.Outputs, cell.Count, cell.Metadata = frozen.Cell, nil, 0, withoutAgentTag(cell.Metadata)
			reports = append(reports, frozen.Cell)
		}
		cells = append(cells, cell)
	}
	nb.Cells = cells
	return c.save(nb, reports)
}

func (c freezeCommand) save(nb *notebook.Notebook, reports []string) error {
	if len(reports) == 0 {
		return fmt.Errorf("%s has no answered %%agent cell. Run it and save it with its outputs first", c.In)
	}
	count := display.Count(int64(len(reports)), "answer")
	if c.Out == "" {
		for _, report := range reports {
			fmt.Print(report, "\n\n")
		}
		fmt.Fprintf(os.Stderr, "Printed %s. Name a second notebook to save the result.\n", count)
		return nil
	}
	if err := nb.Write(c.Out); err != nil {
		return err
	}
	fmt.Printf("Froze %s into %s.\n", count, c.Out)
	return nil
}

// freezeCell gives no cell, only a remark, for a question that has no answer.
func freezeCell(cell *notebook.Cell) (freeze.Frozen, error) {
	for _, output := range slices.Backward(cell.Outputs) {
		var final answer.Answer
		found, err := output.Decode(answer.AnswerMIME, &final)
		if err != nil {
			return freeze.Frozen{}, err
		}
		if found {
			return freeze.Answer(final)
		}
	}
	return freeze.Frozen{Remarks: []string{"This question has no saved answer, so it stays and still needs a model."}}, nil
}

// withoutAgentTag drops the tag by which cells that need a model are skipped.
func withoutAgentTag(metadata map[string]any) map[string]any {
	if tags, ok := metadata["tags"].([]any); ok {
		metadata["tags"] = slices.DeleteFunc(tags, func(tag any) bool { return tag == "agent" })
	}
	return metadata
}
