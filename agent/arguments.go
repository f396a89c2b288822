package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// argSchema is the part of a tool's JSON schema that repair needs.
type argSchema struct {
	raw json.RawMessage
	// closed means that the tool reads no argument beyond its properties.
	closed     bool
	Properties map[string]property `json:"properties"`
	Required   []string            `json:"required"`
}

type property struct {
	Type any   `json:"type"`
	Enum []any `json:"enum"`
}

func parseSchema(raw json.RawMessage) *argSchema {
	s := new(argSchema)
	if json.Unmarshal(raw, s) != nil {
		// A foreign schema of another shape is still sent to the model; its arguments pass as they are.
		s = new(argSchema)
	}
	s.raw = raw
	return s
}

// repair turns what a model wrote into the arguments that the tool will get, and names those that it left out.
// It runs before the gate, so the user approves exactly what runs.
func (s *argSchema) repair(text string) (args json.RawMessage, ignored []string, err error) {
	object, err := s.parse(text)
	if err != nil {
		return nil, nil, err
	}
	s.rename(object)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		p, known := s.Properties[name]
		switch {
		case !known && s.closed:
			ignored = append(ignored, name)
			delete(object, name)
		case object[name] == nil && s.closed:
			delete(object, name)
		case known:
			object[name] = p.coerce(object[name])
		}
		if sql, isText := object[name].(string); isText && name == "sql" && s.closed {
			object[name] = Unfence(sql)
		}
	}
	for _, name := range s.Required {
		if _, ok := object[name]; !ok {
			return nil, nil, fmt.Errorf("the argument %s is missing. Send %s", name, s.shape())
		}
	}
	return compactJSON(object), ignored, nil
}

func (s *argSchema) parse(text string) (map[string]any, error) {
	text = Unfence(text)
	if text == "" || text == "null" {
		return map[string]any{}, nil
	}
	value, _ := looseJSON(text)
	if inner, isText := value.(string); isText {
		text = inner
		value, _ = looseJSON(inner)
	}
	if object, isObject := value.(map[string]any); isObject {
		return s.unwrap(object), nil
	}
	if len(s.Required) == 1 && s.Properties[s.Required[0]].Type == "string" && strings.IndexAny(text, "{[") != 0 {
		return map[string]any{s.Required[0]: text}, nil
	}
	return nil, fmt.Errorf("the arguments are not a JSON object. Send %s", s.shape())
}

// unwrap takes the arguments out of an envelope such as {"arguments": {...}}.
func (s *argSchema) unwrap(object map[string]any) map[string]any {
	for _, key := range []string{"arguments", "parameters", "args", "properties"} {
		_, known := s.Properties[key]
		if inner, ok := object[key].(map[string]any); ok && !known && len(object) <= 2 {
			return inner
		}
	}
	return object
}

// rename moves values from names that the model made up, such as table or query, to the one that it must mean.
func (s *argSchema) rename(object map[string]any) {
	var strays []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if _, known := s.Properties[name]; known {
			continue
		}
		if meant := s.similar(name, object); meant != "" {
			object[meant] = object[name]
			delete(object, name)
		} else {
			strays = append(strays, name)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return object[name] != nil })
	if len(strays) == 1 && len(missing) == 1 {
		object[missing[0]] = object[strays[0]]
		delete(object, strays[0])
	}
}

// similar returns the one unset property whose name differs from name only in case or by a word at its end.
// A word too many fills only a required one, since y_label is not y.
func (s *argSchema) similar(name string, object map[string]any) string {
	name = strings.ToLower(name)
	var found []string
	for known := range s.Properties {
		lower := strings.ToLower(known)
		alike := strings.ReplaceAll(lower, "_", "") == strings.ReplaceAll(name, "_", "") ||
			strings.HasPrefix(lower, name+"_") || strings.HasPrefix(name, lower+"_") && slices.Contains(s.Required, known)
		if alike && object[known] == nil {
			found = append(found, known)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

func (s *argSchema) shape() string {
	parts := make([]string, len(s.Required))
	for i, name := range s.Required {
		parts[i] = fmt.Sprintf("%q: ...", name)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// coerce gives value the declared type where that loses nothing.
func (p property) coerce(value any) any {
	if p.Type == "string" {
		return p.coerceToText(value)
	}
	text, isText := value.(string)
	if !isText {
		return value
	}
	parsed, ok := looseJSON(text)
	switch p.Type {
	case "integer", "number", "boolean", "object":
		if ok {
			return parsed
		}
	case "array":
		if list, isList := parsed.([]any); isList {
			return list
		}
		items := []string{}
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return items
	}
	return value
}

func (p property) coerceToText(value any) any {
	switch v := value.(type) {
	case json.Number, bool:
		return fmt.Sprint(v)
	case []any:
		if len(v) == 1 {
			return p.coerceToText(v[0])
		}
	case string:
		for _, choice := range p.Enum {
			if text, ok := choice.(string); ok && strings.EqualFold(text, strings.TrimSpace(v)) {
				return text
			}
		}
	}
	return value
}

// compactJSON leaves < and > as they are, because people read the result at the gate.
func compactJSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Values that came from JSON always go back to it.
	return bytes.TrimSpace(out.Bytes())
}
