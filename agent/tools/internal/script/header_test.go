package script

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const greet = `#!/bin/sh
# @tool: say-hello
# @description: Greets: someone.
# @param: who string "A name"
# @param: times integer "How often (default 1)"
# @param: loud? boolean
# @author: someone

# @category: read
cat
`

func TestAScriptWorksHoweverItWasSaved(t *testing.T) {
	for name, text := range map[string]string{"clean": greet, "crlf": strings.ReplaceAll(greet, "\n", "\r\n"), "bom": "\uFEFF" + greet} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "greet.sh"), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
		scripts, problems := Find(dir)
		if len(scripts) != 1 || problems != nil {
			t.Fatal(name, scripts, problems)
		}
		s := scripts[0]
		if s.Name != "say_hello" || s.Description != "Greets: someone." || !s.ReadOnly || !strings.Contains(string(s.Schema()), `"required":["who"]`) {
			t.Errorf("%s: %+v", name, s)
		}
		if got, err := s.Run(t.Context(), []byte(`{"who":"$(x)"}`), dir, dir); got != "{\"who\":\"$(x)\"}\n" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestABadHeaderNamesItsLine(t *testing.T) {
	for _, line := range []string{"@tool: two words", "@timeout: soon", "@timeout: 0", "@category: reed", "@param: x", "@param: x text",
		"@parm: x string", "@tool name", "@description: but no name"} {
		if _, err := parseHeader("f.sh", "#!/bin/sh\n# "+line+"\n"); err == nil || !strings.HasPrefix(err.Error(), "f.sh, line 2: ") {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(greet)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseHeader("f", text)
		if err == nil && (s.Timeout <= 0 || !json.Valid(s.Schema()) || s.ReadOnly && !strings.Contains(text, "read")) {
			t.Errorf("%+v", s)
		}
	})
}
