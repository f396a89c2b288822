package magics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/data/load"
	"scaup/internal/python"
	"scaup/internal/text/suggest"
)

var config = Magic{
	Name:    "config",
	Usage:   "%config [KEY[=VALUE]]...",
	Summary: "Show or change this kernel's settings.",
	Help:    "DuckDB's own settings are changed with SET, and models and profiles in config.toml.",
	Choices: settingKeys(),
	Run:     runConfig,
}

// settings last as long as the kernel.
type settings struct {
	maxRows  int
	encoding string
	strict   bool
	timings  bool
	// python is what python.Find takes.
	python string
}

func defaultSettings() settings { return settings{encoding: "utf-8", maxRows: 50, timings: true} }

type setting struct {
	key, help string
	get       func(*settings) string
	set       func(*settings, string) error
}

// mostRows keeps a saved notebook, and the browser that opens it, usable.
const mostRows = 10_000

var settingTable = []setting{
	{
		key:  "max_rows",
		help: "Rows of a result that are shown and saved.",
		get:  func(s *settings) string { return strconv.Itoa(s.maxRows) },
		set: func(s *settings, value string) error {
			rows, err := strconv.Atoi(value)
			if err != nil || rows < 1 || rows > mostRows {
				return fmt.Errorf("it takes a whole number from 1 to %d. %%export writes every row", mostRows)
			}
			s.maxRows = rows
			return nil
		},
	},
	{
		key:  "encoding",
		help: "How %load reads text files that have no byte-order mark.",
		get:  func(s *settings) string { return s.encoding },
		set: func(s *settings, value string) error {
			s.encoding = value
			return load.CheckEncoding(value)
		},
	},
	{
		key:  "strict",
		help: "Whether an outdated passage in a report fails its cell.",
		get:  func(s *settings) string { return strconv.FormatBool(s.strict) },
		set:  func(s *settings, value string) error { return setSwitch(&s.strict, value) },
	},
	{
		key:  "timings",
		help: "Whether outputs show times. Without them, an unchanged rerun saves the same notebook, for which scaup run uses one thread.",
		get:  func(s *settings) string { return strconv.FormatBool(s.timings) },
		set:  func(s *settings, value string) error { return setSwitch(&s.timings, value) },
	},
	{
		key:  "python",
		help: "The kernelspec, or the path, of the Python to use. Empty means the active environment.",
		get:  func(s *settings) string { return s.python },
		set: func(s *settings, value string) (err error) {
			if s.python = value; value != "" {
				_, err = python.Find(value)
			}
			return err
		},
	},
}

func setSwitch(on *bool, value string) (err error) {
	if *on, err = strconv.ParseBool(value); err != nil {
		return errors.New("it takes true or false")
	}
	return nil
}

func settingKeys() []string {
	keys := make([]string, len(settingTable))
	for i, s := range settingTable {
		keys[i] = s.key
	}
	return keys
}

func runConfig(_ context.Context, c *Call) error {
	changed := c.settings
	var shown [][]string
	requests := joinAssignments(c.Args)
	if len(requests) == 0 {
		requests = settingKeys()
	}
	for _, request := range requests {
		key, value, assigns := strings.Cut(request, "=")
		i := slices.Index(settingKeys(), key)
		switch {
		case i < 0:
			return c.Misuse("there is no setting %s. The settings are %s.%s", key, strings.Join(settingKeys(), ", "), suggest.Hint(key, settingKeys()))
		case !assigns:
			shown = append(shown, []string{key, settingTable[i].get(&changed), settingTable[i].help})
		default:
			if err := settingTable[i].set(&changed, value); err != nil {
				return fmt.Errorf("%s cannot be %q: %w", key, value, err)
			}
		}
	}
	c.settings, c.agents.Encoding = changed, changed.encoding
	if shown != nil {
		c.ShowResult(display.Listing([]string{"Setting", "Value", "Meaning"}, shown))
	}
	return nil
}

// joinAssignments makes one word of key = value, however it is spaced.
func joinAssignments(args []string) []string {
	var joined []string
	for _, arg := range args {
		if last := len(joined) - 1; last >= 0 && (strings.HasPrefix(arg, "=") || strings.HasSuffix(joined[last], "=")) {
			joined[last] += arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}
