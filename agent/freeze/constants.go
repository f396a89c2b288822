package freeze

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// leastDigits is the length below which two numbers are often alike by chance.
const leastDigits = 3

// constant is a value that the model may have typed into SQL.
type constant struct {
	value string
	// isLabel says that it names a row, as an id does.
	isLabel bool
}

// heldBy returns the queries that hold the value, and whether it can be replaced in all of them.
func (c constant) heldBy(queries []*query) (holders []*query, clean bool) {
	clean = true
	for _, q := range queries {
		replaced, ok := c.replace(q.SQL, "$")
		if clean = clean && ok; !ok || replaced != q.SQL {
			holders = append(holders, q)
		}
	}
	return holders, clean
}

// replace puts an expression for each constant that is the value.
// It reports false if the value also stands where it cannot be replaced, or in roles that may be unrelated.
func (c constant) replace(query, expression string) (string, bool) {
	tokens := sql.Analyze(query).Tokens()
	var out strings.Builder
	done, clean := 0, true
	roles := map[string]bool{}
	for i, t := range tokens {
		text, ok := c.replacement(tokens, i, expression)
		if clean = clean && ok; text == "" {
			continue
		}
		start, before := t.Start, tokens[max(0, i-1)]
		switch {
		case before.Is("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME"):
			start, text = before.Start, "CAST("+text+" AS "+before.Text+")"
		case before.Is("INTERVAL"):
			text = "(" + text + ")"
		}
		if t.Kind == sqltext.Number && len(c.value) < leastDigits {
			roles[role(tokens, i)] = true
		}
		out.WriteString(query[done:start] + text)
		done = t.End
	}
	// The values of a PIVOT name its columns.
	pivots := done > 0 && slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is("PIVOT") })
	return out.String() + query[done:], clean && len(roles) <= 1 && !pivots
}

// replacement returns what to put for a token, or "" to leave it. It reports false if the token holds the value in part.
func (c constant) replacement(tokens []sqltext.Token, i int, expression string) (string, bool) {
	t, value := tokens[i], c.value
	if t.Kind == sqltext.Number && role(tokens, i) != "" {
		// An id of 1 has nothing to do with LIMIT 1 or count(*) > 1.
		equated := tokens[i-1].Is("(", ",") || tokens[i-1].Is("=") && !tokens[max(0, i-2)].Is("<", ">")
		if c.isLabel && len(value) < leastDigits && !equated {
			return "", true
		}
		if sameNumber(t.Text, value) {
			return expression, true
		}
		// The year of a date, or the 5 of a -5.
		return "", (!isDate(value) || t.Text != value[:4]) && !sameNumber("-"+t.Text, value)
	}
	if t.Kind != sqltext.String || value == "" {
		return "", true
	}
	for _, form := range []struct{ text, expression string }{
		{value, expression}, {strings.ToLower(value), "lower(" + expression + ")"}, {strings.ToUpper(value), "upper(" + expression + ")"},
	} {
		switch t.Text {
		case sqltext.Literal(form.text):
			return form.expression, true
		case sqltext.Literal("%" + form.text + "%"):
			return "('%' || " + form.expression + " || '%')", true
		case sqltext.Literal(form.text + "%"):
			return "(" + form.expression + " || '%')", true
		}
	}
	inner := strings.ReplaceAll(t.Text, "''", "'")
	if isDate(value) {
		return "", !strings.Contains(inner, value[:len("2006-01")])
	}
	if isYear := len(value) == 4 && strings.Trim(value, "0123456789") == ""; isYear {
		return "", !strings.Contains(inner, value)
	}
	return "", !occursIn(inner, value)
}

// role says what a number is compared with or used for. It is "" where it is no value, as in GROUP BY 1 or round(x, 2).
func role(tokens []sqltext.Token, i int) string {
	at := func(i int) sqltext.Token { return tokens[max(0, i)] }
	before := at(i - 1)
	switch {
	case before.Is("LIMIT", "INTERVAL"):
		return strings.ToLower(before.Text)
	case before.Is("*", "/", "+", "-"):
		if sameNumber(tokens[i].Text, "1") || sameNumber(tokens[i].Text, "100") {
			return ""
		}
		return before.Text
	case before.Is("=", "<", ">", "BETWEEN", "AND"):
		for i--; i > 0 && at(i).Is("=", "<", ">", "!", ")", "BETWEEN"); {
			i--
		}
		return strings.ToLower(at(i).Text)
	}
	for i--; i > 0 && (at(i).Is(",") || at(i).Kind == sqltext.Number); {
		i--
	}
	if at(i).Is("(") && at(i-1).Is("IN") {
		return strings.ToLower(at(i - 2).Text)
	}
	return ""
}

func sameNumber(a, b string) bool {
	x, okA := new(big.Float).SetPrec(256).SetString(a)
	y, okB := new(big.Float).SetPrec(256).SetString(b)
	return okA && okB && x.Cmp(y) == 0
}

func isDate(value string) bool {
	_, err := time.Parse("2006-01", value[:min(len(value), len("2006-01"))])
	return err == nil
}
