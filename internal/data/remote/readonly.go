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
	if err := d.checkTokens(d.Syntax.tokens(sql)); err != nil || !d.Syntax.Backslash {
		return err
	}
	// A setting can turn backslashes off, which moves the ends of strings.
	literal := d.Syntax
	literal.Backslash = false
	return d.checkTokens(literal.tokens(sql))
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
			t.is("ANALYZE", "ANALYSE") && explains:
			return fmt.Errorf("%s may write. If it is a name, quote it", t.text)
		case t.is("USING") && next.kind == quoted:
			return errors.New("USING with a string runs a program")
		case next.is("(") && d.isUnsafeCall(t.text):
			return fmt.Errorf("%s does more than read", t.text)
		}
	}
	return nil
}

func (d Dialect) isUnsafeCall(name string) bool {
	name = strings.ToLower(strings.Trim(name, "\"`"))
	return slices.ContainsFunc(d.UnsafeCalls, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}
