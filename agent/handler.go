package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Handler is a tool's code with the schema of its arguments. Func and Raw make one.
type Handler struct {
	schema func() *argSchema
	run    RawFunc
	detail func(ctx context.Context, t *Turn, args json.RawMessage) (string, error)
}

// Func makes a handler whose schema comes from the struct A. A field is optional if its json tag has
// omitempty; the tag jsonschema describes it, and enum:"a,b" lists its values.
func Func[A any](run func(context.Context, *Turn, A) (Result, error)) Handler {
	return Handler{
		schema: sync.OnceValue(func() *argSchema {
			s := parseSchema(structSchema(reflect.TypeFor[A]()))
			s.closed = true
			return s
		}),
		run: func(ctx context.Context, t *Turn, raw json.RawMessage) (Result, error) {
			args, err := decode[A](raw)
			if err != nil {
				return Result{}, err
			}
			return run(ctx, t, args)
		},
		detail: func(ctx context.Context, t *Turn, raw json.RawMessage) (string, error) {
			args, err := decode[A](raw)
			if d, ok := any(&args).(Detailer); ok && err == nil {
				return d.Detail(ctx, t)
			}
			return "", err
		},
	}
}

// Raw makes a handler from a JSON schema that was written elsewhere, as by an MCP server.
func Raw(jsonSchema json.RawMessage, run RawFunc) Handler {
	return Handler{
		schema: sync.OnceValue(func() *argSchema { return parseSchema(jsonSchema) }),
		run:    run,
		detail: func(context.Context, *Turn, json.RawMessage) (string, error) { return "", nil },
	}
}

// Schema returns the JSON schema of the tool's arguments.
func (h Handler) Schema() json.RawMessage { return h.schema().raw }

func decode[A any](raw json.RawMessage) (A, error) {
	var args A
	if err := json.Unmarshal(raw, &args); err != nil {
		return args, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return args, nil
}

// structSchema panics on a type that JSON cannot hold, which is a fault in the tool's declaration.
func structSchema(t reflect.Type) json.RawMessage {
	s, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err)
	}
	// Some servers refuse additionalProperties, a list of types, or an object without properties.
	s.AdditionalProperties = nil
	if s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := s.Properties[name]
		if property == nil {
			continue
		}
		if n := len(property.Types); n > 0 {
			property.Type, property.Types = property.Types[n-1], nil
		}
		for value := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			property.Enum = append(property.Enum, value)
		}
	}
	raw, err := json.Marshal(s)
	if err != nil {
		panic(err)
	}
	return raw
}
