// Package jupysql translates cells written for JupySQL into scaup's own magics.
package jupysql

import (
	"errors"
	"slices"
	"strings"

	"scaup/internal/text/lazy"
)

// Translation is what stands in for one line.
type Translation struct {
	Text string
	// Hint says what became of a command that scaup has no use for.
	Hint string
	// File is the one that --file names, and Script what it holds. Text keeps each of its lines in place.
	File, Script string
}

// Translator holds what a line's meaning depends on. Lines of one cell go through it in order.
type Translator struct {
	// Remote is set while %sql runs on another database than the notebook's own, and Snippets are that connection's.
	Remote   bool
	Snippets Snippets
}

var translators = map[string]func(t *Translator, args string) (Translation, error){
	"load_ext":   loadExtension,
	"reload_ext": loadExtension,
	"sqlplot":    (*Translator).plot,
	"sqlcmd":     (*Translator).command,
	"sqlrender": func(t *Translator, args string) (Translation, error) {
		return t.command("snippets " + args)
	},
}

// Has reports whether name is a magic that only JupySQL has.
func Has(name string) bool { return translators[name] != nil }

// Line translates the line of a magic, which is written as magic, such as %%sql, and then args.
// It reports false if the line is scaup's own.
func (t *Translator) Line(magic, args string) (Translation, bool, error) {
	name := strings.TrimLeft(magic, "%")
	switch {
	case name == "sql":
		return t.sqlMagic(magic, args)
	case name == "config" && strings.HasPrefix(strings.TrimSpace(args), "SqlMagic"):
		return configure(args), true, nil
	case Has(name):
		translation, err := translators[name](t, args)
		return translation, true, err
	default:
		return Translation{}, false, nil
	}
}

func loadExtension(_ *Translator, args string) (Translation, error) {
	if strings.TrimSpace(args) == "sql" {
		return Translation{}, nil
	}
	return Translation{Hint: "%load_ext does nothing in a SQL cell. Put %%python on the cell's first line to load an extension in Python."}, nil
}

func configure(args string) Translation {
	key, value, _ := strings.Cut(args, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	switch {
	case key == "SqlMagic.autopandas" || key == "SqlMagic.autopolars":
		return Translation{Hint: key + " does nothing here. Put %%python on the cell's first line to set it for Python cells."}
	case key != "SqlMagic.displaylimit":
		return Translation{Hint: key + " does nothing here. %config lists scaup's settings."}
	case value == "":
		return Translation{Text: "%config max_rows"}
	case slices.Contains([]string{"0", "None"}, value):
		return Translation{Text: "%config max_rows=10000", Hint: "A result shows at most 10,000 rows. %export writes them all."}
	default:
		return Translation{Text: "%config max_rows=" + value}
	}
}

var (
	assignedMagic = lazy.Regexp(`^(\w+) *= *%sql\b`)
	pythonImport  = lazy.Regexp(`^(import [\w.]+( as \w+|(, *[\w.]+)*)|from [\w.]+ import .*)$`)
)

// Cell translates the Python around line magics: # comments, and name = %sql QUERY.
// It leaves alone any cell that does not start with JupySQL's magics.
func Cell(cell string) (string, error) {
	if !strings.Contains(cell, "%") && !strings.Contains(cell, "import ") {
		return cell, nil
	}
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case i > 0 && isColumnNumber(line, lines[i-1]):
			return strings.Join(lines, "\n"), nil
		case strings.HasPrefix(line, "#"):
			lines[i] = "--" + line
		case strings.Contains(line, "%sql") && assignedMagic().MatchString(line):
			lines[i] = assignedMagic().ReplaceAllString(line, "%sql $1 <<")
		case strings.Contains(line, "import ") && line != "import database" && pythonImport().MatchString(line):
			return "", errors.New("this is Python, in a SQL cell: " + line + "\nPut %%python on the cell's first line, or remove the import. DuckDB needs none")
		case line == "" || isWholeLineMagic(line):
		case strings.HasPrefix(line, "%") || slices.ContainsFunc(lines[:i], func(l string) bool { return strings.HasPrefix(l, "%") }):
			return strings.Join(lines, "\n"), nil
		default:
			return cell, nil
		}
	}
	if !slices.ContainsFunc(lines, func(l string) bool { return strings.HasPrefix(l, "%") }) {
		return cell, nil
	}
	return strings.Join(lines, "\n"), nil
}

// isWholeLineMagic is true where the next line cannot be inside a string that this one opened.
func isWholeLineMagic(line string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(line, "%"), " ")
	return strings.HasPrefix(line, "%") && (Has(name) || name == "config" || name == "sql" && strings.Count(line, "'")%2 == 0)
}

// isColumnNumber tells DuckDB's #2, where it continues a %sql statement, from a comment.
func isColumnNumber(line, previous string) bool {
	return strings.HasPrefix(previous, "%sql") && !strings.HasSuffix(previous, ";") &&
		len(line) > 1 && line[0] == '#' && '0' <= line[1] && line[1] <= '9'
}
