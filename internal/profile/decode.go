package profile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"scaup/internal/text/suggest"
)

// decode never quotes the file in an error, since a key may have been pasted into it.
func decode(text string, c *Config) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c)
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		return unknownKey(&unknown.Errors[0])
	}
	var malformed *toml.DecodeError
	if errors.As(err, &malformed) {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %s", line, explain(malformed))
	}
	return err
}

func unknownKey(err *toml.DecodeError) error {
	line, _ := err.Position()
	table, rest := follow(err.Key())
	hint := ""
	if len(rest) > 0 && table.Kind() == reflect.Struct {
		hint = suggest.Hint(rest[0], keysOf(table))
		if rest[0] == "api_key" {
			hint = " Keys never stand in the file: put it in a variable, and name that in api_key_env."
		} else if hint == "" {
			hint = " The keys here are " + strings.Join(keysOf(table), ", ") + "."
		}
	}
	return fmt.Errorf("line %d: unknown key %s.%s", line, strings.Join(err.Key(), "."), hint)
}

// explain words a value of the wrong type in TOML's terms, where the decoder uses Go's.
func explain(err *toml.DecodeError) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.HasSuffix(message, "a table in a string") && (len(err.Key()) == 0 || err.Key()[0] == "profile") {
		return "a profile's table is [profiles.NAME]; the key profile only names the default one"
	}
	wanted, rest := follow(err.Key())
	if len(err.Key()) == 0 || len(rest) > 0 || !strings.HasPrefix(message, "cannot ") {
		return message
	}
	kind, ok := map[reflect.Kind]string{
		reflect.String: "text in quotes", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Float64: "a number", reflect.Slice: `a list such as ["a", "b"]`,
		reflect.Map: "a table", reflect.Struct: "a table",
	}[wanted.Kind()]
	if !ok {
		return message
	}
	return strings.Join(err.Key(), ".") + " must be " + kind
}

// follow walks a dotted key through Config, and returns the last type reached and the parts left over.
func follow(key []string) (reflect.Type, []string) {
	t := reflect.TypeFor[Config]()
	for ; len(key) > 0; key = key[1:] {
		next := child(t, key[0])
		if next == nil {
			break
		}
		if t = next; t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	return t, key
}

func child(t reflect.Type, name string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Tag.Get("toml") == name {
				return field.Type
			}
		}
	}
	return nil
}

func keysOf(table reflect.Type) (keys []string) {
	for field := range table.Fields() {
		if key := field.Tag.Get("toml"); key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
}
