package display

// InputMIME is the type of the form from which the JupyterLab extension makes a control.
const InputMIME = "application/vnd.scaup.input+json"

const inputVersion = 1

// The kinds of control.
const (
	ListControl       = "list"
	CheckboxesControl = "checkboxes"
	SliderControl     = "slider"
	NumberControl     = "number"
	DateControl       = "date"
	CheckboxControl   = "checkbox"
	TextControl       = "text"
)

// Input is a control for a variable. Its values are in DuckDB's own text form, and nil is NULL.
type Input struct {
	Version int `json:"version"`
	// ID is the same for controls that differ in nothing but their value.
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Label   string    `json:"label"`
	Control string    `json:"control"`
	Choices []*string `json:"choices,omitempty"`
	Min     string    `json:"min,omitempty"`
	Max     string    `json:"max,omitempty"`
	Step    string    `json:"step,omitempty"`

	Value *string `json:"value"`
	// Chosen holds the elements of Value, for checkboxes.
	Chosen []*string `json:"chosen,omitempty"`
	// Warning is set if the control could not have given Value.
	Warning string `json:"warning,omitempty"`
}

// Bundle shows the value as text to any client that cannot show the control.
func (in Input) Bundle() Bundle {
	in.Version = inputVersion
	text := in.Label + " = " + Value(in.Value)
	if in.Warning != "" {
		text += "\nWarning: " + in.Warning
	}
	b := textBundle(div("white-space:pre-wrap", escapeHTML(text)), text)
	b.Data[InputMIME] = in
	return b
}

// Value spells a value on one line, so that NULL, empty text and outer spaces can be told apart.
func Value(value *string) string {
	if value == nil {
		return "NULL"
	}
	kept, mark := Shorten(*value)
	text := oneLine(kept) + mark
	if text == "" || needsQuotes(text) {
		return "'" + text + "'"
	}
	return text
}
