package sql

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// ErrNotOneQuery is Decode's error for anything but one query. DuckDB gives no tree for other statements.
var ErrNotOneQuery = errors.New("the SQL is not one query")

// SyntaxError is Decode's error for text that does not parse.
type SyntaxError struct {
	Message string
	// Position is a byte offset, or -1.
	Position int
}

func (e *SyntaxError) Error() string { return e.Message }

// Decode reads what json_serialize_sql gives for one query.
func Decode(serialized string) (Query, error) {
	var document struct {
		Kind       string `json:"error_type"`
		Message    string `json:"error_message"`
		Position   string `json:"position"`
		Statements []struct {
			Node any `json:"node"`
		} `json:"statements"`
	}
	decoder := json.NewDecoder(strings.NewReader(serialized))
	decoder.UseNumber() // A missing location is the largest uint64, which a float would round.
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("reading the query's tree: %w", err)
	}
	if document.Kind == "parser" {
		position, err := strconv.Atoi(document.Position)
		if err != nil {
			position = -1
		}
		return nil, &SyntaxError{document.Message, position}
	}
	var query Query
	if len(document.Statements) != 1 || !decode(document.Statements[0].Node, reflect.ValueOf(&query).Elem()) || query == nil {
		return nil, ErrNotOneQuery
	}
	return query, nil
}

// decode stores value in target, and reports false if it has another shape.
func decode(value any, target reflect.Value) bool {
	if value == nil {
		return true
	}
	if target.Type() == rawType {
		raw, err := json.Marshal(value)
		target.SetBytes(raw)
		return err == nil && !holdsNode(value)
	}
	switch v := value.(type) {
	case map[string]any:
		return decodeNode(v, target)
	case []any:
		return decodeList(v, target)
	case json.Number:
		n, err := v.Int64()
		if err != nil || target.Kind() != reflect.Int {
			return false
		}
		target.SetInt(n)
		return true
	default:
		if reflect.TypeOf(v) != target.Type() {
			return false
		}
		target.Set(reflect.ValueOf(v))
		return true
	}
}

func decodeList(items []any, target reflect.Value) bool {
	if target.Kind() != reflect.Slice {
		return false
	}
	if len(items) > 0 {
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	}
	for i, item := range items {
		if item == nil || !decode(item, target.Index(i)) {
			return false
		}
	}
	return true
}

func decodeNode(object map[string]any, target reflect.Value) bool {
	t := target.Type()
	if !t.Implements(nodeType) {
		return false
	}
	if t.Kind() == reflect.Interface {
		name, _ := object[kindKey(t)].(string)
		i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name && reflect.TypeOf(k.of).Implements(t) })
		if i < 0 {
			target.Set(reflect.ValueOf(&Unknown{Kind: name, raw: object}))
			return true
		}
		t = reflect.TypeOf(kinds[i].of)
	}
	made, l := reflect.New(t.Elem()), layoutOf(t)
	n, rest := made.Interface().(Node).base(), unwrapped(object, l.wrappers)
	for _, f := range l.fields {
		if slot := made.Elem().FieldByIndex(f.index); !decode(rest[f.key], slot) {
			slot.SetZero()
			n.unknown = append(n.unknown, &Unknown{Kind: f.key, raw: rest[f.key]})
		}
		delete(rest, f.key)
	}
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		if holdsObject(rest[key]) {
			n.unknown = append(n.unknown, &Unknown{Kind: key, raw: rest[key]})
			delete(rest, key)
		}
	}
	n.scalars = rest
	target.Set(made)
	return true
}

// unwrapped copies object, with the members of each wrapper moved up under keys such as "wrapper.member".
func unwrapped(object map[string]any, wrappers []string) map[string]any {
	flat := maps.Clone(object)
	for _, wrapper := range wrappers {
		if members, ok := flat[wrapper].(map[string]any); ok {
			delete(flat, wrapper)
			for key, value := range members {
				flat[wrapper+"."+key] = value
			}
		}
	}
	return flat
}

func holdsObject(value any) bool {
	list, _ := value.([]any)
	_, isObject := value.(map[string]any)
	return isObject || slices.ContainsFunc(list, holdsObject)
}

// holdsNode looks for an expression, a table or a query where only plain data is expected.
func holdsNode(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsNode)
	case map[string]any:
		for key, member := range v {
			if key == "class" || key == "sample" || key == "cte_map" || holdsNode(member) {
				return true
			}
		}
	}
	return false
}
