package load

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scaup/internal/sql/sqltext"
)

// Past these bounds a nested value stays JSON: so many keys are data, not names.
const (
	maxShapeKeys  = 200
	maxShapeDepth = 20
)

// shape is the type of a nested JSON value, over every record. A nil shape has seen only nulls.
type shape struct {
	form    form
	numbers extent
	item    *shape
	keys    []string
	members map[string]*shape
}

type form uint8

const (
	anyForm form = iota // no one type holds the values unchanged
	stringForm
	numberForm
	booleanForm
	listForm
	objectForm
)

func (s *shape) withJSON(text string) *shape { return s.with(gjson.Parse(text), 0) }

// as returns the shape ready to take a value of the given form.
func (s *shape) as(f form) *shape {
	switch {
	case s == nil:
		return &shape{form: f, members: map[string]*shape{}}
	case s.form != f:
		*s = shape{}
	}
	return s
}

func (s *shape) with(value gjson.Result, depth int) *shape {
	switch {
	case value.Type == gjson.Null:
		return s
	case depth == maxShapeDepth || s != nil && s.form == anyForm:
		return s.as(anyForm)
	case value.Type == gjson.String:
		return s.as(stringForm)
	case value.IsBool():
		return s.as(booleanForm)
	case value.Type == gjson.Number:
		n, ok := parseNumber(value.Raw, decimalPoint)
		if !ok {
			return s.as(anyForm)
		}
		s = s.as(numberForm)
		s.numbers.add(&n)
		return s
	case value.IsArray():
		s = s.as(listForm)
		value.ForEach(func(_, item gjson.Result) bool {
			s.item = s.item.with(item, depth+1)
			return true
		})
		return s
	}
	s = s.as(objectForm)
	value.ForEach(func(key, member gjson.Result) bool {
		s.setMember(key.Str, s.members[key.Str].with(member, depth+1))
		return s.form == objectForm
	})
	return s
}

func (s *shape) setMember(key string, member *shape) {
	if s.form != objectForm {
		return
	}
	if _, known := s.members[key]; !known {
		if key == "" || len(s.keys) == maxShapeKeys || slices.ContainsFunc(s.keys, func(old string) bool { return strings.EqualFold(old, key) }) {
			*s = shape{}
			return
		}
		s.keys = append(s.keys, strings.Clone(key))
	} else if s.members[key] == member {
		return
	}
	s.members[strings.Clone(key)] = member
}

// merge widens s to hold the values of another file.
func (s *shape) merge(other *shape) *shape {
	if other == nil {
		return s
	}
	s = s.as(other.form)
	s.numbers.merge(other.numbers)
	s.item = s.item.merge(other.item)
	for _, key := range other.keys {
		s.setMember(key, s.members[key].merge(other.members[key]))
	}
	return s
}

// parse returns SQL that turns JSON text into a value of this shape.
func (s *shape) parse(text string) string {
	if s.sqlType() == "JSON" {
		return text + "::JSON"
	}
	structure, _ := json.Marshal(s.sqlType()) //nolint:errchkjson // a string always marshals
	return "system.main.from_json(" + text + ", " + sqltext.Literal(string(structure)) + ")"
}

func (s *shape) sqlType() string {
	switch {
	case s == nil || s.form == stringForm:
		return "VARCHAR"
	case s.form == booleanForm:
		return "BOOLEAN"
	case s.form == numberForm:
		return cmp.Or(s.numbers.sqlType(), "VARCHAR")
	case s.form == listForm:
		return s.item.sqlType() + "[]"
	case s.form == anyForm || len(s.keys) == 0:
		return "JSON"
	}
	members := make([]string, len(s.keys))
	for i, key := range s.keys {
		members[i] = sqltext.Ident(key) + " " + s.members[key].sqlType()
	}
	return "STRUCT(" + strings.Join(members, ", ") + ")"
}

// isPlain reports whether DuckDB's JSON reader keeps every digit of values of this shape.
func (s *shape) isPlain() bool {
	return s == nil || s.form != anyForm && !s.numbers.pastDouble && s.item.isPlain() &&
		!slices.ContainsFunc(s.keys, func(key string) bool { return !s.members[key].isPlain() })
}
