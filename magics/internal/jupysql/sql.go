package jupysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/textfile"
	"scaup/internal/text/words"
)

// maxFileMiB is what a cell holds.
const maxFileMiB = 16

const useConnect = "%connect lists the connections, and %connect NAME URL makes one"

// refusedFlags maps the flags of %sql that have no counterpart to what to do instead.
var refusedFlags = map[string]string{
	"--persist": "a frame lives in Python, so put %%python on the cell's first line. Use %load for a file", "-p": "--persist",
	"--persist-replace": "--persist", "-P": "--persist", "--append": "--persist",
	"--connections": useConnect, "-l": "--connections", "--close": "--connections", "-x": "--connections",
	"--section": "--connections", "-s": "--connections", "--creator": "--connections", "--connection_arguments": "--connections",
	"--interact": "set the value with SET VARIABLE",
}

// sqlLine is what stands before the query on a %sql line.
type sqlLine struct {
	url, alias, save, file, on string
	noExecute                  bool
	// foreign is set if any word is not one of scaup's own flags.
	foreign bool
	query   string
}

func (t *Translator) sqlMagic(magic, args string) (Translation, bool, error) {
	line, err := readSQLLine(args)
	if err != nil || !line.foreign {
		return Translation{}, err != nil, err
	}
	if line.noExecute && line.save == "" {
		return Translation{}, true, errors.New("--no-execute needs --save NAME, which names the query")
	}
	if line.file != "" {
		if line.query, err = textfile.ReadUpTo(line.file, maxFileMiB); err != nil {
			return Translation{}, true, err
		}
	}
	if line.url != "" {
		t.Remote = !IsDuckDB(line.url)
	}
	connect, flags := flagsOf("--url", line.url, "--alias", line.alias), flagsOf("--on", line.on, "--save", line.save)
	if line.noExecute {
		flags += " --no-execute"
	}
	translation := Translation{File: line.file, Script: line.query}
	switch {
	case magic == "%%sql" && line.file != "":
		// A comment on the file's first line must not be taken for a flag.
		translation.Text = magic + connect + flags + " ;" + line.query
	case magic == "%%sql":
		translation.Text = magic + connect + flags + " " + line.query
	case line.url == "":
		translation.Text = asLineMagics(magic+flags, line.query)
	case strings.TrimSpace(line.query) == "":
		translation.Text = magic + connect + " ;"
	default:
		translation.Text = magic + connect + " ; " + asLineMagics(magic+flags, line.query)
	}
	return translation, true, nil
}

// flagsOf spells those of the pairs of a flag and its value that have a value.
func flagsOf(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			text += " " + pair[0] + " " + words.Quote(pair[1])
		}
	}
	return text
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
		"--file": &line.file, "-f": &line.file, "--alias": &line.alias, "-A": &line.alias, "--url": &line.url, "--on": &line.on}
	for from := 0; ; {
		word, _, _ := words.Next(args, from)
		flag, value, joined := strings.Cut(word.Text, "=")
		switch {
		case word.Quoted:
		case values[flag] != nil:
			if !joined {
				word, _, _ = words.Next(args, word.End)
				if value = word.Text; value == "" {
					return line, fmt.Errorf("%%sql: %s needs a value", flag)
				}
			}
			*values[flag] = value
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

// isURL also takes $NAME, for a URL in the environment. No statement starts so.
func isURL(word string) bool {
	if name, isVariable := strings.CutPrefix(word, "$"); isVariable {
		return sqltext.IsWord(strings.Trim(name, "{}"))
	}
	scheme, _, found := strings.Cut(word, "://")
	return found && !strings.ContainsAny(scheme, `'"(`)
}
