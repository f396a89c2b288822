package jupysql

import (
	"errors"
	"fmt"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// commandLine is a subcommand and its options, each of which may take several values.
type commandLine struct {
	name    string
	options map[string][]string
}

var longOptions = map[string]string{"-t": "--table", "-c": "--column", "-b": "--bins", "-s": "--schema", "-w": "--with"}

func readCommand(args string) (commandLine, error) {
	line := commandLine{options: map[string][]string{}}
	texts, err := words.Split(args)
	if err != nil || len(texts) == 0 {
		return line, err
	}
	line.name = texts[0]
	option := ""
	for _, text := range texts[1:] {
		if !strings.HasPrefix(text, "-") {
			line.options[option] = append(line.options[option], text)
			continue
		}
		name, value, joined := strings.Cut(text, "=")
		if option = name; longOptions[name] != "" {
			option = longOptions[name]
		}
		line.options[option] = nil
		if joined {
			line.options[option] = []string{value}
		}
	}
	return line, nil
}

// table takes --schema and --table from the options.
func (l commandLine) table() ([]string, error) {
	if len(l.options["--table"]) != 1 {
		return nil, fmt.Errorf("%s needs --table NAME", l.name)
	}
	return append(l.take("--schema"), l.take("--table")...), nil
}

func (l commandLine) take(option string) []string {
	defer delete(l.options, option)
	return l.options[option]
}

// translation adds a hint if an option was not taken.
func (l commandLine) translation(magic string, args ...string) Translation {
	translation := Translation{Text: magic + " " + words.Join(args)}
	delete(l.options, "--with")
	if len(l.options) > 0 {
		translation.Hint = "Some options have no counterpart and were left out. This ran: " + translation.Text
	}
	return translation
}

func (t *Translator) plot(args string) (Translation, error) {
	line, err := readCommand(args)
	if err != nil {
		return Translation{}, err
	}
	kind := map[string]string{"histogram": "histogram", "hist": "histogram", "boxplot": "box", "box": "box", "bar": "bar", "pie": "pie"}[line.name]
	columns := line.take("--column")
	if kind == "" || len(columns) == 0 {
		return Translation{}, errors.New("%sqlplot takes histogram, boxplot, bar or pie, with --table and --column. %help chart shows more")
	}
	table, err := line.table()
	if err != nil {
		return Translation{}, err
	}
	relation := strings.Join(table, ".")
	if !t.Remote {
		return line.chart(kind, relation, columns), nil
	}
	translation := line.chart(kind, plottedRows, columns)
	translation.Text = fmt.Sprintf("%%sql %s << SELECT %s FROM %s; %s", plottedRows, strings.Join(columns, ", "), relation, translation.Text)
	return translation, nil
}

// plottedRows is the table that takes the columns which %sqlplot brings from another database.
const plottedRows = "sqlplot_rows"

func (l commandLine) chart(kind, relation string, columns []string) Translation {
	chart := []string{kind, relation}
	if kind == "bar" || kind == "pie" {
		if len(columns) == 1 {
			return l.translation("%chart", append(chart, "--x", columns[0], "--agg", "count")...)
		}
		return l.translation("%chart", append(chart, "--x", columns[0], "--y", columns[1])...)
	}
	if bins := l.take("--bins"); len(bins) > 0 {
		chart = append(chart, "--bins", bins[0])
	}
	// Each column gets a chart of its own.
	axis := map[string]string{"histogram": "--x", "box": "--y"}[kind]
	translation := l.translation("%chart", append(chart, axis, columns[0])...)
	for _, column := range columns[1:] {
		translation.Text += "\n%chart " + words.Join(append(chart, axis, column))
	}
	return translation
}

func (t *Translator) command(args string) (Translation, error) {
	line, err := readCommand(args)
	switch {
	case err != nil:
		return Translation{}, err
	case line.name == "tables":
		return line.translation("%tables"), nil
	case line.name == "snippets" && len(line.options) == min(len(line.options[""]), 1):
		return t.Snippets.describe(strings.Join(line.options[""], " "))
	case line.name == "test":
		return Translation{}, errors.New(`%sqlcmd test is written %check "MESSAGE" QUERY here`)
	case line.name != "columns" && line.name != "profile":
		return Translation{}, errors.New("%sqlcmd takes tables, columns, profile or snippets [NAME]. %help lists scaup's own magics")
	}
	table, err := line.table()
	if err != nil {
		return Translation{}, err
	}
	switch relation := strings.Join(table, "."); {
	case line.name == "profile" && t.Remote:
		return Translation{}, fmt.Errorf("on another database, %%sqlcmd profile is written %%describe %s --on ENGINE. %%connect lists the engines", relation)
	case line.name == "profile":
		return line.translation("%describe", relation), nil
	case t.Remote:
		return Translation{Text: "%sql SELECT * FROM " + relation + " WHERE 1 = 0;"}, nil
	default:
		return Translation{Text: "DESCRIBE " + sqltext.Name(relation) + ";"}, nil
	}
}
