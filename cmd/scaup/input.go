package main

import (
	"context"
	"encoding/json"
	"fmt"

	"scaup/magics"
)

// inputTarget is the comm on which the JupyterLab extension's controls read and set their variables.
const inputTarget = "scaup.input"

// inputRequest and inputAnswer mirror the types in the extension's input-hub.ts.
type inputRequest struct {
	// Change is made, if it is there, before the controls in Read are read.
	Change *struct {
		ID     string    `json:"id"`
		Value  *string   `json:"value"`
		Chosen []*string `json:"chosen"`
	} `json:"change"`
	Read []string `json:"read"`
}

type inputAnswer struct {
	Refused string `json:"refused,omitempty"`
	// Outputs holds the data of each control that can be used, by id.
	Outputs map[string]map[string]any `json:"outputs"`
}

func answerInput(ctx context.Context, in *magics.Interpreter, data json.RawMessage) (json.RawMessage, error) {
	var r inputRequest
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("malformed request: %w", err)
	}
	a := inputAnswer{Outputs: map[string]map[string]any{}}
	if r.Change != nil {
		if err := in.SetInput(ctx, r.Change.ID, r.Change.Value, r.Change.Chosen); err != nil {
			a.Refused = err.Error()
		}
	}
	for _, id := range r.Read {
		if output, err := in.ReadInput(ctx, id); err == nil {
			a.Outputs[id] = output.Data
		}
	}
	return json.Marshal(a)
}
