package shell

import "testing"

func TestScriptIn(t *testing.T) {
	const printsFence = "cat <<EOF\n```\ncode\n```\nEOF"
	for reply, want := range map[string]string{
		"ls\r\npwd\n": "ls\npwd",
		"Sure:\n```bash\nls\n```\nThat lists them.": "ls",
		"```\nls\n```": "ls",
		"```Shell\nls": "ls",
		"```\n1,2\n```\ncomes from\n```sh\nls\n```":  "ls",
		"1. Run:\n   ```bash\n   ls\n   pwd\n   ```": "ls\npwd",
		"````bash\n" + printsFence + "\n````":        printsFence,
		printsFence:                                  printsFence,
	} {
		if got := scriptIn(reply); got != want {
			t.Errorf("scriptIn(%q) = %q, want %q", reply, got, want)
		}
	}
}
