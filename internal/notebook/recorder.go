package notebook

import (
	"context"
	"maps"
	"strings"
	"sync"

	"scaup/display"
)

// recorder is the display.Sink of a cell that runs with no client. It keeps what a client would save.
type recorder struct {
	count int
	run   *runState

	mu        sync.Mutex
	outputs   []Output
	updatable map[string]Output
	// The text of the last output, while that is a stream which may yet grow.
	stream     strings.Builder
	streamName string
	// clearsOnOutput is set by a clear_output that waits for the next output.
	clearsOnOutput bool
	finished       bool
}

func newRecorder(count int, run *runState) *recorder {
	return &recorder{count: count, run: run, updatable: map[string]Output{}}
}

func (r *recorder) Show(b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(bundleOutput("display_data", b))
}

func (r *recorder) Result(b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	output := bundleOutput("execute_result", b)
	output["execution_count"] = r.count
	r.add(output)
}

func (r *recorder) Update(id string, b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	output := bundleOutput("display_data", b)
	if shown, ok := r.updatable[id]; ok {
		maps.Copy(shown, output)
		return
	}
	r.updatable[id] = output
	r.add(output)
}

func (r *recorder) Pin(id string, b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	output := bundleOutput("display_data", b)
	r.run.displays[id] = []Output{output}
	r.add(output)
}

func (r *recorder) Revise(id string, b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.run.updateDisplays(id, map[string]any{"data": b.Data, "metadata": b.Metadata})
}

func (r *recorder) Stdout(text string) { r.write("stdout", text) }
func (r *recorder) Stderr(text string) { r.write("stderr", text) }

func (r *recorder) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clear()
}

func (r *recorder) clear() {
	r.outputs, r.clearsOnOutput = nil, false
	r.stream.Reset()
	clear(r.updatable)
}

func (r *recorder) Ask(context.Context, string) (string, error) { return "", display.ErrNoInput }

// ReplaceCell does nothing, as under papermill: a saved cell is the code that gave its outputs.
func (r *recorder) ReplaceCell(string) {}
func (r *recorder) InsertCell(string)  {}

// finish returns the cell's outputs, with its failure last.
func (r *recorder) finish(failure *Failure) []Output {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endStream()
	r.finished = true
	if failure != nil && failure.Traceback == nil {
		r.add(Output{"output_type": "error", "ename": failure.Name, "evalue": failure.Message, "traceback": []any{failure.Message}})
	}
	return r.outputs
}

func (r *recorder) write(name, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.appendText(name, text)
}

func (r *recorder) appendText(name, text string) {
	if name != r.streamName {
		r.endStream()
	}
	r.streamName = name
	r.stream.WriteString(text)
}

func (r *recorder) add(output Output) {
	r.endStream()
	r.outputs = append(r.outputs, output)
}

func (r *recorder) endStream() {
	if r.stream.Len() > 0 {
		r.outputs = append(r.outputs, Output{"output_type": "stream", "name": r.streamName, "text": splitLines(r.stream.String())})
		r.stream.Reset()
	}
}

func bundleOutput(outputType string, b display.Bundle) Output {
	data := make(map[string]any, len(b.Data))
	for mimeType, value := range b.Data {
		if text, ok := value.(string); ok && strings.HasPrefix(mimeType, "text/") {
			value = splitLines(text)
		}
		data[mimeType] = value
	}
	return Output{"output_type": outputType, "data": data, "metadata": object(b.Metadata)}
}
