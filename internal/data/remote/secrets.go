package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"scaup/internal/sys/folder"
)

// hostFile holds, on one line, the host that first accepted the secret of a connection's name.
func (e *Engines) hostFile(a Address) string {
	return filepath.Join(e.home, "engines", strings.ToLower(a.name)+".host")
}

// checkHost keeps a notebook from sending SCAUP_NAME_PASSWORD or _TOKEN to a host of its own choosing.
// It reports whether the secret has no host yet.
func (e *Engines) checkHost(a Address, location string) (unbound bool, err error) {
	if a.storedSecret == "" {
		return false, nil
	}
	allowed := e.getenv(a.Variable("HOST"))
	if allowed == "" {
		recorded, err := os.ReadFile(e.hostFile(a))
		if errors.Is(err, fs.ErrNotExist) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		allowed = strings.TrimSpace(string(recorded))
	}
	host, _, _ := net.SplitHostPort(location)
	if strings.EqualFold(allowed, location) || host != "" && strings.EqualFold(allowed, host) {
		return false, nil
	}
	return false, fmt.Errorf("%s is for %s, so it was not sent to %s. If it is meant for that server, set %s=%[3]s before Jupyter starts",
		a.storedSecret, allowed, location, a.Variable("HOST"))
}

func (e *Engines) recordHost(a Address, location string) error {
	if err := os.MkdirAll(filepath.Dir(e.hostFile(a)), 0o700); err != nil {
		return err
	}
	return folder.WriteFile(e.hostFile(a), []byte(location+"\n"), 0o600)
}

// SameHost compares two hosts without ports. A socket and each loopback name all mean this machine.
func SameHost(a, b string) bool {
	local := func(host string) bool {
		ip, err := netip.ParseAddr(host)
		return strings.HasPrefix(host, "/") || strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
	}
	return strings.EqualFold(a, b) || local(a) && local(b)
}

// withoutSecrets is for messages from a server, which may repeat what it was sent.
func (a Address) withoutSecrets(err error) error {
	text := err.Error()
	for _, secret := range append([]string{a.Password, a.Token}, a.secretOptions...) {
		if secret != "" {
			text = strings.NewReplacer(secret, "[hidden]", escape(secret), "[hidden]").Replace(text)
		}
	}
	return errors.New(text)
}

// secretOption matches the name of an option that holds a secret, such as access_token, and not private_key_file.
const secretOption = `(?i:[\w.-]*(?:password|passwd|passphrase|pwd|token|secret|credentials|credentials_info|credentials_base64|(?:api|access|private)[_-]?key))`

// secretsAmong also looks inside a value, since ODBC's whole connection string is one option.
func secretsAmong(options url.Values) (secrets []string) {
	whole, inner := regexp.MustCompile(`^`+secretOption+`$`), regexp.MustCompile(`(?:^|;)\s*`+secretOption+`\s*=(?:\{((?:[^}]|}})*)}|([^;]*))`)
	for name, values := range options {
		for _, value := range values {
			if whole.MatchString(name) && value != "" {
				secrets = append(secrets, value)
			}
			for _, match := range inner.FindAllStringSubmatch(value, -1) {
				secrets = append(secrets, match[1]+match[2])
			}
		}
	}
	return secrets
}

// HideSecrets blanks the passwords and tokens of any URLs in a text that is about to be shown or sent to a model.
func HideSecrets(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	// A port and a slash start a path, in which an @ ends no password.
	text = regexp.MustCompile(`(://[^\s:/]*:)\d*(?:[^\s\d/]\S*)?@`).ReplaceAllString(text, "${1}[hidden]@")
	return regexp.MustCompile(`((?:[?&;=]|%3[Bb])`+secretOption+`(?:=|%3[Dd]))[^\s&;']+`).ReplaceAllString(text, "${1}[hidden]")
}
