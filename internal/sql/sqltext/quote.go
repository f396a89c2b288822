package sqltext

import (
	"slices"
	"strings"
)

// Ident quotes a table or column name.
func Ident(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// IsWord reports whether text is one bare word, which needs no quotes unless it is a keyword.
func IsWord(text string) bool {
	word := Next(text, 0)
	return word.Kind == Word && word.Text == text
}

// Literal quotes text as a string.
func Literal(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Subquery wraps one query in parentheses, whatever comment or semicolon it ends with.
func Subquery(query string) string {
	return "(" + Trim(query) + ")"
}

// Trim removes the comments, semicolons and space around a statement.
func Trim(sql string) string {
	start, end := 0, 0
	for t := Next(sql, 0); t.Kind != End; t = Next(sql, t.End) {
		if t.Kind == Comment || t.Is(";") {
			continue
		}
		if end == 0 {
			start = t.Start
		}
		end = t.End
	}
	return sql[start:end]
}

// Variables lists the $names in sql, each once, in order.
func Variables(sql string) []string {
	var names []string
	for _, t := range Tokens(sql) {
		if t.Kind == Variable && !slices.Contains(names, t.Name()) {
			names = append(names, t.Name())
		}
	}
	return names
}

// Rewrite returns sql with each token replaced by what replace gives for it.
func Rewrite(sql string, replace func(Token) string) string {
	var out strings.Builder
	done := 0
	for _, t := range Tokens(sql) {
		out.WriteString(sql[done:t.Start])
		out.WriteString(replace(t))
		done = t.End
	}
	return out.String() + sql[done:]
}

// QualifiedName splits text such as main."my table" into its parts. It reports false for anything else.
func QualifiedName(text string) ([]string, bool) {
	tokens := Tokens(text)
	var parts []string
	for i, t := range tokens {
		switch {
		case i%2 == 1 && t.Is("."):
		case i%2 == 0 && (t.Kind == Word || t.Kind == Quoted && !t.Open):
			parts = append(parts, t.Name())
		default:
			return nil, false
		}
	}
	return parts, len(tokens)%2 == 1
}

// Name quotes text as the name of a table or column, part by part if it is qualified.
func Name(text string) string {
	parts, qualified := QualifiedName(text)
	if !qualified {
		return Ident(text)
	}
	for i, part := range parts {
		parts[i] = Ident(part)
	}
	return strings.Join(parts, ".")
}
