package agent

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Unfence takes text out of a Markdown code fence, if it stands in one.
func Unfence(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "```") || !strings.HasSuffix(text, "```") {
		return text
	}
	body := strings.Trim(text, "`")
	// The language may share a line with the code, or be missing.
	if end := strings.IndexFunc(body, unicode.IsSpace); end > 0 && unicode.IsLetter(rune(body[0])) {
		word, alone := strings.ToLower(body[:end]), strings.HasPrefix(strings.TrimLeft(body[end:], " \r"), "\n")
		if word == "sql" || word == "duckdb" || alone && !slices.Contains([]string{"select", "from", "with"}, word) {
			body = body[end:]
		}
	}
	return strings.TrimSpace(body)
}

// looseJSON reads JSON as small models write it: single quotes, bare keys, raw line ends in strings,
// Python's literals, a trailing comma. Text that stops inside a string is refused, since part of a
// query is a different query.
func looseJSON(text string) (any, bool) {
	if value, ok := strictJSON(text); ok {
		return value, true
	}
	mended, ok := mendJSON([]rune(text))
	if !ok {
		return nil, false
	}
	return strictJSON(mended)
}

func strictJSON(text string) (any, bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil, false
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, false
	}
	return value, true
}

func mendJSON(text []rune) (string, bool) {
	var out strings.Builder
	depth := 0
	for i := 0; i < len(text); i++ {
		switch r := text[i]; {
		case r == '"' || r == '\'':
			end := mendString(&out, text, i)
			if end < 0 {
				return "", false
			}
			i = end
		case unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(text[i-1])):
			i = mendWord(&out, text, i)
		case r == ',' && strings.ContainsRune("}]", nextVisible(text, i+1)):
		case r == '}' && depth == 0:
		default:
			depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			out.WriteRune(r)
		}
	}
	return out.String() + strings.Repeat("}", depth), true
}

// mendString copies the string that opens at start, and returns the index of its closing quote or -1.
func mendString(out *strings.Builder, text []rune, start int) int {
	out.WriteByte('"')
	for i := start + 1; i < len(text); i++ {
		switch r := text[i]; {
		case r == text[start]:
			out.WriteByte('"')
			return i
		case r == '\\' && i+1 < len(text) && text[i+1] == '\'':
			out.WriteByte('\'')
			i++
		case r == '\\' && i+1 < len(text) && strings.ContainsRune(`"\/bfnrtu`, text[i+1]):
			out.WriteString(string(text[i : i+2]))
			i++
		default:
			quoted := compactJSON(string(r))
			out.Write(quoted[1 : len(quoted)-1])
		}
	}
	return -1
}

// mendWord copies the bare word at start, and returns the index of its last letter.
func mendWord(out *strings.Builder, text []rune, start int) int {
	end := start
	for end < len(text) && (unicode.IsLetter(text[end]) || unicode.IsDigit(text[end]) || text[end] == '_') {
		end++
	}
	switch word := string(text[start:end]); {
	case nextVisible(text, end) == ':':
		out.Write(compactJSON(word))
	case word == "None":
		out.WriteString("null")
	default:
		out.WriteString(strings.ToLower(word))
	}
	return end - 1
}

func nextVisible(text []rune, from int) rune {
	for _, r := range text[from:] {
		if !unicode.IsSpace(r) {
			return r
		}
	}
	return 0
}
