package complete

import (
	"os"
	"path/filepath"
	"strings"
)

// Files offers the paths that start with typed. Hidden ones appear once their dot is typed.
func Files(typed string) []Match {
	dir, base := filepath.Split(typed)
	folder := filepath.Clean(dir)
	if rest, found := strings.CutPrefix(dir, "~/"); found {
		home, _ := os.UserHomeDir()
		folder = filepath.Join(home, rest)
	}
	entries, _ := os.ReadDir(folder)
	var matches []Match
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, ".") && !strings.HasPrefix(base, "."):
		case entry.IsDir():
			matches = append(matches, Match{Text: dir + name + "/", Kind: "path"})
		default:
			matches = append(matches, Match{Text: dir + name, Kind: "path"})
		}
	}
	return Filter(typed, matches)
}
