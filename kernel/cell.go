package kernel

import (
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

// Stream text is gathered into few messages, since the Jupyter server drops those past 1,000 a second.
const (
	streamDelay      = 20 * time.Millisecond
	streamBatchBytes = 1 << 20
)

// Cell takes the outputs of one execution. Its methods are safe for concurrent use,
// and do nothing once the execution has ended.
type Cell struct {
	kernel  *Kernel
	request *request
	count   int
	silent  bool
	canAsk  bool
	asking  sync.Mutex

	mu         sync.Mutex
	muted      bool
	displayIDs map[string]string
	streamName string
	streamText strings.Builder
	resultText string
	nextInput  []object
	payloads   []object
	lostOutput error
}

// Show appends an output.
func (c *Cell) Show(b Bundle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emit("display_data", b.content())
}

// Result appends an output as the value of the cell.
func (c *Cell) Result(b Bundle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.muted {
		return
	}
	c.resultText, _ = b.Data["text/plain"].(string)
	content := b.content()
	content["execution_count"] = c.count
	c.emit("execute_result", content)
}

// Update appends an output the first time it sees id in this cell, and replaces it after that.
func (c *Cell) Update(id string, b Bundle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	msgType := "update_display_data"
	if c.displayIDs[id] == "" {
		if c.displayIDs == nil {
			c.displayIDs = map[string]string{}
		}
		// Clients match display ids across the whole notebook.
		c.displayIDs[id], msgType = uuid.NewString(), "display_data"
	}
	c.emitAs(msgType, c.displayIDs[id], b)
}

// Pin appends an output that Revise can replace, even from a later cell. id must be unique in the notebook.
func (c *Cell) Pin(id string, b Bundle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emitAs("display_data", id, b)
}

// Revise replaces the output that Pin has shown, if the client still has it.
func (c *Cell) Revise(id string, b Bundle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emitAs("update_display_data", id, b)
}

func (c *Cell) emitAs(msgType, displayID string, b Bundle) {
	content := b.content()
	content["transient"] = object{"display_id": displayID}
	c.emit(msgType, content)
}

// Stdout appends text to the cell's standard output.
func (c *Cell) Stdout(text string) { c.stream("stdout", text) }

// Stderr appends text to the cell's standard error.
func (c *Cell) Stderr(text string) { c.stream("stderr", text) }

// Clear removes the outputs so far and forgets the ids that Update has seen.
func (c *Cell) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.displayIDs)
	c.emit("clear_output", object{"wait": false})
}

// ReplaceCell asks the client to replace the cell's source when the cell has succeeded.
// The last call wins, because JupyterLab honours only one.
func (c *Cell) ReplaceCell(source string) { c.setNextInput(source, true) }

// InsertCell is ReplaceCell for a new cell below this one.
func (c *Cell) InsertCell(source string) { c.setNextInput(source, false) }

func (c *Cell) setNextInput(source string, replace bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextInput = []object{{"source": "set_next_input", "text": source, "replace": replace}}
}

func (c *Cell) stream(name, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name != c.streamName || c.streamText.Len() >= streamBatchBytes {
		c.flushStream()
	}
	if c.streamText.Len() == 0 {
		time.AfterFunc(streamDelay, c.flush)
	}
	c.streamName = name
	c.streamText.WriteString(text)
}

func (c *Cell) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushStream()
}

func (c *Cell) flushStream() {
	if c.streamText.Len() > 0 && !c.muted {
		c.kernel.publishOwn(c.request, "stream", object{"name": c.streamName, "text": c.streamText.String()})
	}
	c.streamText.Reset()
}

func (c *Cell) emit(msgType string, content object) {
	c.flushStream()
	if c.muted {
		return
	}
	if err := c.kernel.publish(c.request, msgType, content); err != nil {
		c.lostOutput = err
	}
}

func (c *Cell) begin(code string) {
	c.emit("execute_input", object{"code": code, "execution_count": c.count})
}

// end publishes the cell's failure, if any, and returns it. An output that could not be sent is one.
func (c *Cell) end(failure *Failure) *Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushStream()
	if failure == nil && c.lostOutput != nil {
		failure = &Failure{Name: "Error", Message: "An output could not be shown: " + c.lostOutput.Error()}
	}
	if failure != nil && failure.Traceback == nil {
		c.emit("error", failure.content())
	}
	c.muted = true
	return failure
}

func (c *Cell) payload() []object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append(append([]object{}, c.payloads...), c.nextInput...)
}
