package folder

import (
	"path/filepath"
	"strings"
)

// ExpandTilde reads a leading ~ as the home folder of the user.
func ExpandTilde(path string, getenv func(string) string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(getenv("HOME"), path[1:])
	}
	return path
}
