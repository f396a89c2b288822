package remote

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// IsQuery reports whether a statement plainly only reads.
func (d Dialect) IsQuery(sql string) bool { return d.checkQuery(sql) == nil }

// FirstWord returns a statement's first word in capitals, passing over any parentheses.
func (d Dialect) FirstWord(sql string) string {
	return strings.ToUpper(firstWord(d.Syntax.tokens(sql)).text)
}

func firstWord(tokens []token) token {
	return tokenAt(tokens, slices.IndexFunc(tokens, func(t token) bool { return !t.is("(") }))
}

// checkQuery says why a statement is not plainly a query. It is all that guards an engine with no read-only
// transactions. On the others it stops what such a transaction allows, such as COMMIT or writing a file.
func (d Dialect) checkQuery(sql string) error {
	syntaxes := append([]Syntax{d.Syntax}, d.PossibleSyntaxes...)
	if literal := d.Syntax; literal.Backslash {
		// A setting can turn backslashes off, which moves the ends of strings.
		literal.Backslash = false
		syntaxes = append(syntaxes, literal)
	}
	for _, syntax := range syntaxes {
		if err := d.checkTokens(syntax.tokens(sql)); err != nil {
			return err
		}
	}
	return nil
}

func (d Dialect) checkTokens(tokens []token) error {
	for tokenAt(tokens, len(tokens)-1).is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	first := firstWord(tokens)
	explains := first.is("EXPLAIN", "DESCRIBE", "DESC")
	if !explains && !first.is("SELECT", "WITH", "VALUES", "TABLE", "FROM", "SHOW") {
		return fmt.Errorf("%s does not start a query. Use SELECT", first.text)
	}
	for i, t := range tokens {
		next := tokenAt(tokens, i+1)
		switch {
		case t.is(";"):
			return errors.New("this may be several statements. Write a quote inside a string as ''")
		case t.kind == executableComment:
			return errors.New("a /*! comment may hide any statement. Leave it out")
		case t.is("INTO", "OUTFILE", "DUMPFILE", "OVERWRITE"),
			t.is("INSERT") && !next.is("("),
			t.is("UPDATE", "DELETE") && !tokenAt(tokens, i-1).is("."),
			t.is("ANALYZE", "ANALYSE") && explains,
			d.isUnsafeWord(t) && !tokenAt(tokens, i-1).is("SHOW") && (!t.is("TRUNCATE") || !next.is("(")):
			return fmt.Errorf("%s may write. If it is a name, quote it", t.text)
		case t.is("USING") && next.kind == quoted:
			return errors.New("USING with a string runs a program")
		case next.is("(") && d.isUnsafeCall(t.text):
			return fmt.Errorf("%s does more than read", t.text)
		}
	}
	return nil
}

func (d Dialect) isUnsafeWord(t token) bool {
	text := strings.ToLower(t.text)
	if t.kind == word && text[0] <= '9' {
		// SQL Server reads 1DROP as a number and a keyword.
		return slices.ContainsFunc(d.UnsafeWords, func(unsafe string) bool { return strings.HasSuffix(text, unsafe) })
	}
	return t.kind <= word && matchesAny(text, d.UnsafeWords)
}

func (d Dialect) isUnsafeCall(name string) bool {
	return matchesAny(strings.ToLower(strings.Trim(name, "\"`[]")), d.UnsafeCalls)
}

func matchesAny(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}
