package notebook

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// papermill's tags, so that either program can rerun what the other wrote.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// ParametersHeading starts the injected cell, and has the kernel give each value the type of its default.
// python/scaup/papermill.py writes the same.
const ParametersHeading = "-- Parameters, each in the type of its default"

// Parameter is a value for one of a notebook's variables.
type Parameter struct {
	Name, Value string
	// Raw keeps the value as text whatever it looks like.
	Raw bool
}

// Inject adds a cell that sets the parameters. As with papermill, it replaces an earlier such cell,
// or else follows the cell tagged "parameters", or else comes first.
func (nb *Notebook) Inject(parameters []Parameter) error {
	if len(parameters) == 0 {
		return nil
	}
	lines := []string{ParametersHeading}
	for _, p := range parameters {
		if err := nb.checkUsed(p.Name); err != nil {
			return err
		}
		if err := nb.checkNotReplaced(p.Name); err != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("SET VARIABLE %s = %s;", sqltext.Ident(p.Name), p.literal()))
	}
	cell := &Cell{Type: Code, Source: strings.Join(lines, "\n"), Metadata: map[string]any{"tags": []any{injectedTag}}}
	if at := nb.firstTagged(injectedTag); at >= 0 {
		nb.Cells[at] = cell
	} else {
		nb.Cells = slices.Insert(nb.Cells, nb.firstTagged(parametersTag)+1, cell)
	}
	return nil
}

func (nb *Notebook) firstTagged(tag string) int {
	return slices.IndexFunc(nb.Cells, func(c *Cell) bool { return c.HasTag(tag) })
}

// checkUsed catches a misspelt name, with which the notebook would run on its default in silence.
func (nb *Notebook) checkUsed(name string) error {
	if name == "" {
		return errors.New("a parameter needs a name")
	}
	word, err := regexp.Compile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_])`)
	if err != nil {
		return fmt.Errorf("%q cannot be the name of a parameter", name)
	}
	var code strings.Builder
	for _, cell := range nb.Cells {
		if cell.Type == Code && !cell.HasTag(injectedTag) {
			code.WriteString(cell.Source + "\n")
		}
	}
	if word.MatchString(code.String()) {
		return nil
	}
	var known []string
	variable := regexp.MustCompile(`(?im)(?:\$|\{\{\s*|\bVARIABLE\s+|%input\s+)([\pL_][\pL\pN_]*)|^([\pL_][\pL\pN_]*)\s*=`)
	for _, match := range variable.FindAllStringSubmatch(code.String(), -1) {
		known = append(known, match[1]+match[2])
	}
	advice := cmp.Or(suggest.Hint(name, known), " If it is meant, give it a default in the cell tagged "+parametersTag+".")
	return fmt.Errorf("no cell mentions the parameter %q, so nothing was run.%s", name, advice)
}

// checkNotReplaced catches a forgotten tag, with which the default would be set after the parameter.
func (nb *Notebook) checkNotReplaced(name string) error {
	// A control puts the parameter back, whatever has been set since.
	control := regexp.MustCompile(`(?im)^\s*%input\s+["$]?` + regexp.QuoteMeta(name) + `($|[^\pL\pN_])`)
	controls := func(c *Cell) bool { return c.Runs() && control.MatchString(c.Source) }
	if nb.firstTagged(parametersTag) >= 0 || slices.ContainsFunc(nb.Cells, controls) {
		return nil
	}
	for i := nb.firstTagged(injectedTag) + 1; i < len(nb.Cells); i++ {
		if !nb.Cells[i].Runs() {
			continue
		}
		switch used, replaced := firstUse(nb.Cells[i].Source, name); {
		case replaced:
			return fmt.Errorf("cell %d would replace the parameter %q, so nothing was run. Give that cell the tag %s", i+1, name, parametersTag)
		case used:
			return nil
		}
	}
	return nil
}

// firstUse reports whether a cell reads or sets a variable, and whether it sets it before any read.
func firstUse(cell, name string) (used, replaced bool) {
	tokens := sqltext.Tokens(cell)
	assignments := len(tokens) > 1 && tokens[1].Is("=")
	for i, t := range tokens {
		named := strings.EqualFold(t.Name(), name)
		switch {
		case replaced && t.Is(";"):
			return true, true
		case named && i > 1 && tokens[i-2].Is("SET") && tokens[i-1].Is("VARIABLE"):
			replaced = true
		case named && assignments && i+1 < len(tokens) && tokens[i+1].Is("="):
			return true, true
		case strings.EqualFold(t.Text, "$"+name), t.Kind == sqltext.String && strings.EqualFold(t.Value(), name), named && i > 0 && tokens[i-1].Is("{"):
			return true, false
		}
	}
	return replaced, replaced
}

// literal reads the value as papermill does, which tries Python's constants, then int, then float.
func (p Parameter) literal() string {
	if p.Raw {
		return sqltext.Literal(p.Value) + "::VARCHAR"
	}
	if constant, ok := map[string]string{"True": "true", "False": "false", "None": "NULL"}[p.Value]; ok {
		return constant
	}
	if number, ok := numberLiteral(strings.TrimSpace(p.Value)); ok {
		return number
	}
	return sqltext.Literal(p.Value)
}

func numberLiteral(text string) (string, bool) {
	const digits = `\d+(_\d+)*`
	python := regexp.MustCompile(`(?i)^[+-]?(nan|inf(inity)?|(` + digits + `\.?(` + digits + `)?|\.` + digits + `)(e[+-]?` + digits + `)?)$`)
	// papermill would turn the postcode 01067 into 1067.
	code := regexp.MustCompile(`^[+-]?0[\d_]`)
	if !python.MatchString(text) || code.MatchString(text) {
		return "", false
	}
	text = strings.ReplaceAll(text, "_", "")
	if whole, ok := new(big.Int).SetString(text, 10); ok {
		return whole.String(), true
	}
	value, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		value = math.NaN() // Python allows nan a sign, and Go does not.
	}
	// Any other number stays as typed, in case its default is text.
	if math.IsNaN(value) || math.IsInf(value, 0) {
		text = strconv.FormatFloat(value, 'g', -1, 64)
	}
	return sqltext.Literal(text) + "::DOUBLE", true
}
