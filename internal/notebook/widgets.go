package notebook

import "maps"

const widgetStateType = "application/vnd.jupyter.widget-state+json"

// widgets are the models of ipywidgets, by comm id. A saved notebook needs them to draw its widgets.
type widgets map[string]*widget

type widget struct {
	state map[string]any
	// buffers are the binary parts of the state, by the attribute that holds them.
	buffers map[string][]any
	// An Output widget takes the cell's outputs while its block runs. Of nested ones, that with the highest depth does.
	depth          int
	clearsOnOutput bool
}

func (ws widgets) update(msgType string, content map[string]any, buffers [][]byte) {
	id, _ := content["comm_id"].(string)
	if msgType == "comm_open" && content["target_name"] == "jupyter.widget" {
		ws[id] = &widget{state: map[string]any{}, buffers: map[string][]any{}}
	} else if msgType == "comm_close" {
		delete(ws, id)
	}
	w, data := ws[id], object(content["data"])
	if w == nil {
		return
	}
	state := object(data["state"])
	maps.Copy(w.state, state)
	if request, changed := state["msg_id"]; changed {
		if w.depth = 0; request != "" {
			w.depth = 1
			if outer := ws.capturing(w); outer != nil {
				w.depth += outer.depth
			}
		}
	}
	paths, _ := data["buffer_paths"].([]any)
	changed := map[string][]any{}
	for i, path := range paths[:min(len(paths), len(buffers))] {
		if keys, _ := path.([]any); len(keys) > 0 {
			attribute, _ := keys[0].(string)
			changed[attribute] = append(changed[attribute], map[string]any{"path": path, "encoding": "base64", "data": buffers[i]})
		}
	}
	maps.Copy(w.buffers, changed)
}

// capturing returns the innermost Output widget, other than except, whose block is running.
func (ws widgets) capturing(except *widget) (inner *widget) {
	for _, w := range ws {
		if w != except && w.depth > 0 && (inner == nil || w.depth > inner.depth) {
			inner = w
		}
	}
	return inner
}

// capture reports whether an Output widget took the message.
func (ws widgets) capture(msgType string, content map[string]any) bool {
	w := ws.capturing(nil)
	if w == nil {
		return false
	}
	outputs, _ := w.state["outputs"].([]any)
	clears := msgType == "clear_output"
	if clears && content["wait"] != true || !clears && w.clearsOnOutput {
		outputs = []any{}
	}
	if w.clearsOnOutput = clears && content["wait"] == true; !clears {
		output := maps.Clone(content)
		delete(output, "transient")
		output["output_type"] = msgType
		outputs = append(outputs, output)
	}
	w.state["outputs"] = outputs
	return true
}

// saveIn puts the models in a notebook's metadata, in place of those of an earlier run.
func (ws widgets) saveIn(metadata map[string]any) {
	if len(ws) == 0 {
		return
	}
	models := map[string]any{}
	for id, w := range ws {
		buffers := []any{}
		for _, held := range w.buffers {
			buffers = append(buffers, held...)
		}
		models[id] = map[string]any{
			"model_name": w.state["_model_name"], "model_module": w.state["_model_module"],
			"model_module_version": w.state["_model_module_version"], "state": w.state, "buffers": buffers,
		}
	}
	metadata["widgets"] = map[string]any{widgetStateType: map[string]any{"version_major": 2, "version_minor": 0, "state": models}}
}
