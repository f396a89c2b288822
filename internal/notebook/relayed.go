package notebook

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"

	"scaup/display"
)

// runState is what a client keeps from cell to cell. The running cell's recorder guards it.
type runState struct {
	// displays holds the outputs that have each display id.
	displays map[string][]Output
	widgets  widgets
}

func newRunState() *runState { return &runState{displays: map[string][]Output{}, widgets: widgets{}} }

func (r *recorder) Frontend() display.Frontend { return r }
func (r *recorder) Origin() display.Origin     { return display.Origin{Count: r.count} }
func (r *recorder) AddPayload(map[string]any)  {}

func (r *recorder) Input(context.Context, string, bool) (string, error) {
	return "", display.ErrNoInput
}

// Relay keeps what a client would save of a child kernel's message.
func (r *recorder) Relay(m display.Message) {
	var content map[string]any
	decoder := json.NewDecoder(bytes.NewReader(m.Content))
	decoder.UseNumber()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished || decoder.Decode(&content) != nil {
		return
	}
	displayID, _ := object(content["transient"])["display_id"].(string)
	switch m.Type {
	case "comm_open", "comm_msg", "comm_close":
		r.run.widgets.update(m.Type, content, m.Buffers)
	case "update_display_data":
		r.run.updateDisplays(displayID, content)
	case "stream", "display_data", "execute_result", "error", "clear_output":
		r.run.updateDisplays(displayID, content)
		if !r.run.widgets.capture(m.Type, content) {
			r.addRelayed(m.Type, content, displayID)
		}
	}
}

func (r *recorder) addRelayed(msgType string, content map[string]any, displayID string) {
	if msgType == "clear_output" {
		if r.clearsOnOutput = content["wait"] == true; !r.clearsOnOutput {
			r.clear()
		}
		return
	}
	if r.clearsOnOutput {
		r.clear()
	}
	if msgType == "stream" {
		name, _ := content["name"].(string)
		text, _ := content["text"].(string)
		r.appendText(name, text)
		return
	}
	output := relayedOutput(msgType, content)
	if displayID != "" {
		r.run.displays[displayID] = append(r.run.displays[displayID], output)
	}
	r.add(output)
}

func (s *runState) updateDisplays(id string, content map[string]any) {
	for _, shown := range s.displays[id] {
		output := relayedOutput("display_data", content)
		shown["data"], shown["metadata"] = output["data"], output["metadata"]
	}
}

func relayedOutput(msgType string, content map[string]any) Output {
	output := Output(maps.Clone(content))
	delete(output, "transient")
	if output["output_type"] = msgType; content["data"] != nil {
		maps.Copy(output, bundleOutput(msgType, display.Bundle{Data: object(content["data"]), Metadata: object(content["metadata"])}))
	}
	return output
}
