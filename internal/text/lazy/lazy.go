// Package lazy compiles a regular expression on first use, so that it costs nothing at launch.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile for a package's variable.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
