package remote

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/duck"
)

// Split parts a script into its statements. The body of a trigger or routine stays whole.
func (d Dialect) Split(script string) []string {
	var statements []string
	for tokens := d.Syntax.tokens(script); len(tokens) > 0; {
		length := statementLength(tokens)
		if d.Block != nil && d.Block.MatchString(firstWords(tokens)) {
			length = d.blockLength(tokens)
		}
		if length > 0 {
			statements = append(statements, script[tokens[0].start:tokens[length-1].end()])
		}
		tokens = tokens[min(length+1, len(tokens)):]
	}
	return statements
}

func firstWords(tokens []token) string {
	const most = 6
	var words strings.Builder
	for _, t := range tokens[:min(most, len(tokens))] {
		words.WriteString(t.text + " ")
	}
	return words.String()
}

func (d Dialect) blockLength(tokens []token) int {
	for i := 1; d.SlashEndsBlock && i < len(tokens); i++ {
		// No division follows a semicolon.
		if tokens[i].is("/") && tokens[i-1].is(";") {
			return i
		}
	}
	return len(tokens)
}

// statementLength counts the tokens before the semicolon that ends the first statement.
func statementLength(tokens []token) int {
	routine, depth := false, 0
	for i, t := range tokens {
		switch {
		case t.is(";") && depth <= 0:
			return i
		case !routine:
			routine = tokens[0].is("CREATE") && t.is("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT") &&
				!slices.ContainsFunc(tokens[:i], func(t token) bool { return t.is("TABLE", "VIEW", "INDEX") })
		case tokens[i-1].is(".", "END"):
		case t.is("BEGIN", "CASE"):
			depth++
		case t.is("END") && !tokenAt(tokens, i+1).is("IF", "LOOP", "WHILE", "REPEAT", "FOR"):
			depth--
		}
	}
	return len(tokens)
}

func (t token) variable() (name string, is bool) {
	name, is = strings.CutPrefix(t.text, "$")
	return name, is && t.kind == word && name != "" && name[0] > '9'
}

func (d Dialect) variablesIn(sql string) (names []string) {
	for _, t := range d.Syntax.tokens(sql) {
		if name, is := t.variable(); is {
			names = append(names, name)
		}
	}
	return names
}

// bind turns each $name into a parameter.
func (d Dialect) bind(sql string, variables duck.Variables) (q Query, err error) {
	var out strings.Builder
	copied := 0
	for _, t := range d.Syntax.tokens(sql) {
		name, isVariable := t.variable()
		if !isVariable {
			continue
		}
		v, err := variables.Lookup(name)
		if err != nil && d.OwnVariables {
			continue
		} else if err != nil {
			return q, err
		}
		marker := "NULL"
		if !v.Null {
			arg, cast, known := d.parameterOf(v)
			if !known {
				return q, fmt.Errorf("%s is a %s, which cannot be sent to %s. Use text, a number, a boolean, a date or a timestamp", t.text, v.Type, d.Name)
			}
			if marker = d.Marker(len(q.Args)); cast != "" {
				marker = "CAST(" + marker + " AS " + cast + ")"
			}
			q.Args = append(q.Args, arg)
		}
		out.WriteString(sql[copied:t.start] + marker)
		copied = t.end()
	}
	q.SQL = out.String() + sql[copied:]
	return q, nil
}

func (d Dialect) parameterOf(v duck.Variable) (arg any, cast string, known bool) {
	switch {
	case v.Type == "VARCHAR":
		return v.Text, "", true
	case v.Type == "BOOLEAN":
		return v.Text == "true", "", true
	case v.Type == "FLOAT":
		v.Type = "DOUBLE"
	case strings.HasSuffix(v.Type, "INT") || strings.HasSuffix(v.Type, "INTEGER"):
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n, "", true
		}
		v.Type = "DECIMAL(38,0)"
	}
	cast, known = d.Casts[v.Type]
	if strings.HasPrefix(v.Type, "DECIMAL(") && strings.HasSuffix(v.Type, ")") {
		if cast, known = d.Casts["DECIMAL"]; cast == "DECIMAL" {
			cast = v.Type
		}
	}
	if d.TypedArgs {
		return v, "", known
	}
	return v.Text, cast, known
}
