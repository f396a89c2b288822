package jupysql

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/textfile"
	"scaup/internal/text/words"
)

// maxFileMiB is what a cell holds.
const maxFileMiB = 16

const useAttach = "scaup has one DuckDB connection. Reach other databases with ATTACH, or with %connect NAME URL and %%sql --on NAME"

// refusedFlags maps the flags of %sql that have no counterpart to what to do instead.
var refusedFlags = map[string]string{
	"--persist": "there are no data frames to persist. Use %load for a file, or name << QUERY", "-p": "--persist",
	"--persist-replace": "--persist", "-P": "--persist", "--append": "--persist",
	"--connections": useAttach, "-l": "--connections", "--close": "--connections", "-x": "--connections",
	"--section": "--connections", "-s": "--connections", "--creator": "--connections", "--connection_arguments": "--connections",
	"--interact": "there are no widgets. Set the value with SET VARIABLE",
}

// sqlLine is what stands before the query on a %sql line.
type sqlLine struct {
	url, alias, save, file string
	noExecute              bool
	// own holds scaup's own flags, and foreign is set if there was any other.
	own     []string
	foreign bool
	query   string
}

func sqlMagic(magic, args string) (Translation, bool, error) {
	line, err := readSQLLine(args)
	if err != nil || !line.foreign {
		return Translation{}, err != nil, err
	}
	connect, err := connection(line.url, line.alias)
	if err != nil {
		return Translation{}, true, err
	}
	if line.file != "" {
		if line.query, err = textfile.ReadUpTo(line.file, maxFileMiB); err != nil {
			return Translation{}, true, err
		}
	}
	head := append([]string{magic}, line.own...)
	switch {
	case line.noExecute && line.save == "":
		return Translation{}, true, errors.New("--no-execute needs --save NAME, which makes the query a view")
	case line.noExecute:
		head = append(head, "CREATE OR REPLACE VIEW", duck.OwnDatabase+".main."+sqltext.Ident(line.save), "AS")
	case line.save != "":
		head = append(head, "--save", words.Quote(line.save))
	}
	translation := Translation{File: line.file, Script: line.query}
	switch {
	case magic == "%%sql" && line.file != "" && !line.noExecute:
		// A comment on the file's first line must not be taken for a flag.
		translation.Text = strings.Join(append(head, connect+";"+line.query), " ")
	case magic == "%%sql":
		translation.Text = strings.Join(append(head, connect+line.query), " ")
	case strings.TrimSpace(line.query) == "" && line.url != "":
		translation.Text = connect
	default:
		translation.Text = connect + asLineMagics(strings.Join(head, " "), line.query)
	}
	return translation, true, nil
}

// asLineMagics gives each statement of a script a %sql of its own, and the last one the flags in head.
func asLineMagics(head, script string) string {
	s := sql.Analyze(script)
	var starts []int
	for i, t := range s.Tokens() {
		if !t.Is(";") && (i == 0 || s.Token(i-1).Is(";")) {
			starts = append(starts, t.Start)
		}
	}
	if len(starts) == 0 {
		return head + " " + script
	}
	var out strings.Builder
	done, last := 0, starts[len(starts)-1]
	for _, start := range starts[:len(starts)-1] {
		out.WriteString(script[done:start] + "%sql ")
		done = start
	}
	return out.String() + script[done:last] + head + " " + script[last:]
}

func readSQLLine(args string) (sqlLine, error) {
	var line sqlLine
	var with string
	values := map[string]*string{"--save": &line.save, "-S": &line.save, "--with": &with, "-w": &with,
		"--file": &line.file, "-f": &line.file, "--alias": &line.alias, "-A": &line.alias}
	for from := 0; ; {
		word, _, _ := words.Next(args, from)
		flag, value, joined := strings.Cut(word.Text, "=")
		switch {
		case word.Quoted:
		case values[flag] != nil || flag == "--on":
			if !joined {
				word, _, _ = words.Next(args, word.End)
				if value = word.Text; value == "" {
					return line, fmt.Errorf("%%sql: %s needs a value", flag)
				}
			}
			if flag == "--on" {
				line.own = append(line.own, flag, words.Quote(value))
			} else {
				*values[flag] = value
			}
			line.foreign, from = line.foreign || flag != "--on" && flag != "--save", word.End
			continue
		case flag == "--no-execute" || flag == "-N":
			line.noExecute, line.foreign, from = true, true, word.End
			continue
		case isURL(word.Text) && line.url == "":
			line.url, line.foreign, from = word.Text, true, word.End
			continue
		case refusedFlags[flag] != "":
			return line, refusal(flag)
		}
		line.query = strings.TrimLeft(args[from:], " ")
		return line, nil
	}
}

func refusal(flag string) error {
	advice := refusedFlags[flag]
	if same, isAlias := refusedFlags[advice]; isAlias {
		advice = same
	}
	return fmt.Errorf("%%sql %s: %s", flag, advice)
}

func isURL(word string) bool {
	scheme, _, found := strings.Cut(word, "://")
	return found && !strings.ContainsAny(scheme, `'"(`)
}

// connection returns the statements that stand for a connection string.
func connection(url, alias string) (string, error) {
	path, isDuck := strings.CutPrefix(url, "duckdb://")
	path = strings.TrimPrefix(path, "/")
	switch {
	case url == "" || isDuck && (path == "" || path == ":memory:"):
		return "", nil
	case !isDuck:
		// The string may hold a password, so the error leaves it out.
		return "", errors.New(useAttach)
	case alias == "":
		alias = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	name := sqltext.Ident(alias)
	return fmt.Sprintf("ATTACH IF NOT EXISTS %s AS %s; SET search_path = %s; ",
		sqltext.Literal(path), name, sqltext.Literal(name+".main,"+duck.OwnDatabase+".main")), nil
}
