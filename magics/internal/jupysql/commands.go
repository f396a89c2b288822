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

func plot(args string) (Translation, error) {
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
	chart := []string{kind, strings.Join(table, ".")}
	if kind == "bar" || kind == "pie" {
		if len(columns) == 1 {
			return line.translation("%chart", append(chart, "--x", columns[0], "--agg", "count")...), nil
		}
		return line.translation("%chart", append(chart, "--x", columns[0], "--y", columns[1])...), nil
	}
	if bins := line.take("--bins"); len(bins) > 0 {
		chart = append(chart, "--bins", bins[0])
	}
	// Each column gets a chart of its own.
	axis := map[string]string{"histogram": "--x", "box": "--y"}[kind]
	translation := line.translation("%chart", append(chart, axis, columns[0])...)
	for _, column := range columns[1:] {
		translation.Text += "\n%chart " + words.Join(append(chart, axis, column))
	}
	return translation, nil
}

func command(args string) (Translation, error) {
	line, err := readCommand(args)
	switch {
	case err != nil:
		return Translation{}, err
	case line.name == "tables":
		return line.translation("%tables"), nil
	case line.name == "test":
		return Translation{}, errors.New(`%sqlcmd test is written %check "MESSAGE" QUERY here`)
	case line.name != "columns" && line.name != "profile":
		return Translation{}, errors.New("%sqlcmd takes tables, columns or profile. %help lists scaup's own magics")
	}
	table, err := line.table()
	if err != nil {
		return Translation{}, err
	}
	if line.name == "profile" {
		return line.translation("%describe", strings.Join(table, ".")), nil
	}
	return Translation{Text: "DESCRIBE " + sqltext.Name(strings.Join(table, ".")) + ";"}, nil
}
