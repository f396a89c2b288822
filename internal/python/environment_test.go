package python

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFind(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"active", "onpath", "other"} {
		write(t, interpreterIn(filepath.Join(root, name)), "#!/bin/sh\necho "+name+" $GREETING \"$@\"\n")
	}
	data := filepath.Join(root, "other", "share", "jupyter")
	for name, spec := range map[string]string{
		"bare":    `{"language": "python", "argv": ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"]}`,
		"Wrapped": `{"language": "python", "argv": ["/bin/sh", "` + interpreterIn(root+"/onpath") + `", "-Xdev", "-m", "ipykernel"], "env": {"GREETING": "${WHO}!"}}`,
		"ir":      `{"language": "R", "argv": ["R", "--slave"]}`,
	} {
		write(t, filepath.Join(data, "kernels", name, "kernel.json"), spec)
	}
	t.Setenv("JUPYTER_PATH", data)
	t.Setenv("JUPYTER_DATA_DIR", root)
	t.Setenv("WHO", "you")

	for _, c := range []struct{ choice, active, path, want string }{
		{"", "active", "onpath", "active -V"},
		{"", "", "onpath", "onpath -V"},
		{"", "", "none", "there is no Python"},
		{"bare", "active", "onpath", "other -V"},
		{"wrapped", "", "none", "onpath you! -Xdev -V"},
		{root + "/other", "active", "onpath", "other -V"},
		{interpreterIn(root + "/other"), "active", "onpath", "other -V"},
		{root + "/none", "active", "onpath", "there is no program at"},
		{"ir", "active", "onpath", "does not start Python"},
		{"bear", "active", "onpath", "Those for Python are bare"},
	} {
		t.Setenv("VIRTUAL_ENV", filepath.Join(root, c.active))
		t.Setenv("PATH", filepath.Join(root, c.path, "bin"))
		var got []byte
		e, err := Find(c.choice)
		if err == nil {
			got, err = e.Command("-V").Output()
		}
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
