// Package script makes tools of the executables in a folder that start with an @tool header.
package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"scaup/internal/text/suggest"
)

const (
	// headerLines is how many comment lines the header may take.
	headerLines    = 20
	defaultTimeout = 30 * time.Second
	maxNameBytes   = 64
)

// Script is one tool.
type Script struct {
	Path, Name, Description string
	// ReadOnly is set only by @category: read.
	ReadOnly bool
	Timeout  time.Duration
	params   []param
}

type param struct {
	name, kind, description string
	optional                bool
}

var (
	paramKinds = []string{"string", "integer", "number", "boolean", "array", "object"}
	headerKeys = []string{"@tool", "@description", "@param", "@category", "@timeout"}
)

// parseHeader returns a script with no name if the text has no header.
func parseHeader(path, text string) (Script, error) {
	s := Script{Path: path, Timeout: defaultTimeout}
	number, comments, first := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if comment == "" && !isComment {
			continue
		}
		if comments++; !isComment || comments > headerLines {
			break
		}
		key, value, _ := strings.Cut(strings.TrimSpace(comment), ":")
		if first == 0 && slices.Contains(headerKeys, key) {
			first = number
		}
		if err := s.set(key, strings.TrimSpace(value)); err != nil {
			return s, fmt.Errorf("%s, line %d: %w", path, number, err)
		}
	}
	if first > 0 && s.Name == "" {
		return s, fmt.Errorf("%s, line %d: the header has no @tool: NAME within its first %d comment lines", path, first, headerLines)
	}
	return s, nil
}

func (s *Script) set(key, value string) error {
	switch key {
	case "@tool":
		// Hyphens in a tool's name confuse some models.
		if s.Name = strings.ReplaceAll(value, "-", "_"); !isName(s.Name) {
			return fmt.Errorf("a tool's name is up to %d letters, digits and _", maxNameBytes)
		}
	case "@description":
		s.Description = strings.TrimSpace(s.Description + " " + value)
	case "@category":
		if !slices.Contains([]string{"read", "write", "execute"}, value) {
			return errors.New("@category is read, write or execute")
		}
		s.ReadOnly = value == "read"
	case "@timeout":
		seconds, err := strconv.ParseUint(value, 10, 20)
		if err != nil || seconds == 0 {
			return errors.New("@timeout is a whole number of seconds, such as 30")
		}
		s.Timeout = time.Duration(seconds) * time.Second
	case "@param":
		return s.addParam(value)
	default:
		// Other tags, such as @author, are none of scaup's business.
		if word, _, _ := strings.Cut(key, " "); strings.HasPrefix(word, "@") && suggest.Hint(word, headerKeys) != "" {
			return fmt.Errorf("a header line reads # @key: value.%s", suggest.Hint(word, headerKeys))
		}
	}
	return nil
}

func (s *Script) addParam(text string) error {
	fields := strings.Fields(text)
	if len(fields) < 2 || !slices.Contains(paramKinds, fields[1]) {
		return fmt.Errorf(`@param is NAME TYPE "TEXT", with one of the types %s`, strings.Join(paramKinds, ", "))
	}
	p := param{kind: fields[1], description: strings.Trim(strings.Join(fields[2:], " "), `"`)}
	p.name, p.optional = strings.CutSuffix(fields[0], "?")
	// shell-agent-v2 has no mark for it, so its scripts say so in words.
	lower := strings.ToLower(p.description)
	p.optional = p.optional || strings.Contains(lower, "optional") || strings.Contains(lower, "default")
	if p.name == "" || slices.ContainsFunc(s.params, func(other param) bool { return other.name == p.name }) {
		return errors.New("each @param needs a name of its own")
	}
	s.params = append(s.params, p)
	return nil
}

func isName(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return text != "" && len(text) <= maxNameBytes && strings.Trim(text, allowed) == ""
}

// Schema is the JSON schema of the script's arguments.
func (s Script) Schema() json.RawMessage {
	properties, required := map[string]any{}, []string{}
	for _, p := range s.params {
		property := map[string]any{"type": p.kind, "description": p.description}
		// Gemini refuses an array without it.
		if p.kind == "array" {
			property["items"] = map[string]any{}
		}
		if properties[p.name] = property; !p.optional {
			required = append(required, p.name)
		}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return schema
}
