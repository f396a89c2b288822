package complete

import (
	"os"
	"path/filepath"
	"strings"

	"scaup/internal/sys/folder"
)

// Files offers the paths that start with typed. Hidden ones appear once their dot is typed.
func Files(typed string) []Match {
	dir, base := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder.ExpandTilde(dir, os.Getenv)))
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
