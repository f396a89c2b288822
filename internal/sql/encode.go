package sql

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
)

// Format turns a Query, a From or an Expr back into SQL. An Expr loses its alias.
// deserialize calls DuckDB's json_deserialize_sql.
func Format(n Node, deserialize func(serialized string) (string, error)) (string, error) {
	var prefix string
	var root map[string]any
	switch n := n.(type) {
	case *Unknown:
		return "", fmt.Errorf("a node of the kind %s cannot be written as SQL", n.Kind)
	case Query:
		root = encodeNode(n)
	case From:
		prefix, root = "SELECT * FROM ", encodeNode(SelectAll(n))
	case Expr:
		item := encodeNode(n)
		item["alias"] = ""
		prefix, root = "SELECT ", encodeNode(&Select{})
		root["select_list"] = []any{item}
	default:
		return "", fmt.Errorf("a %T is not SQL by itself", n)
	}
	serialized, err := json.Marshal(map[string]any{"error": false, "statements": []any{map[string]any{"node": root}}})
	if err != nil {
		return "", err
	}
	text, err := deserialize(string(serialized))
	if _, none := n.(*NoTable); none {
		return "", err
	}
	return strings.TrimPrefix(text, prefix), err
}

// SelectAll returns SELECT * FROM from.
func SelectAll(from From) *Select { return &Select{List: []Expr{&Star{}}, From: from} }

func encodeNode(n Node) map[string]any {
	if s, ok := n.(*Select); ok && s.From == nil {
		whole := *s
		whole.From = &NoTable{}
		n = &whole
	}
	v := reflect.ValueOf(n)
	l := layoutOf(v.Type())
	flat := map[string]any{}
	maps.Copy(flat, n.base().scalars)
	if l.name != "" {
		flat[kindKey(v.Type())] = l.name
	}
	for _, f := range l.fields {
		if slot := v.Elem().FieldByIndex(f.index); f.fallback != "" && slot.IsZero() {
			flat[f.key] = f.fallback
		} else if slot.Type() != rawType || slot.Len() > 0 {
			flat[f.key] = encode(slot)
		}
	}
	for _, child := range n.base().unknown {
		flat[child.Kind] = child.raw
	}
	return wrapped(flat)
}

func encode(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Slice && v.Type() != rawType:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = encode(v.Index(i))
		}
		return items
	case !v.Type().Implements(nodeType):
		return v.Interface()
	case v.IsNil():
		return nil
	}
	if unknown, ok := v.Interface().(*Unknown); ok {
		return unknown.raw
	}
	return encodeNode(v.Interface().(Node))
}

// wrapped undoes unwrapped.
func wrapped(flat map[string]any) map[string]any {
	object := map[string]any{}
	for key, value := range flat {
		wrapper, member, nested := strings.Cut(key, ".")
		if !nested {
			object[key] = value
			continue
		}
		members, ok := object[wrapper].(map[string]any)
		if !ok {
			members = map[string]any{}
			object[wrapper] = members
		}
		members[member] = value
	}
	return object
}
