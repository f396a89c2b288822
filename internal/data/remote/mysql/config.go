package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"scaup/internal/data/remote"
)

const defaultPort = "3306"

func configure(a remote.Address) (*mysql.Config, error) {
	if a.Token != "" {
		return nil, fmt.Errorf("MySQL takes no token. Put it in %s", a.Variable("PASSWORD"))
	}
	ownHost := a.Getenv("MYSQL_HOST")
	a.Host = cmp.Or(a.Host, ownHost, "localhost")
	host := (&url.URL{Host: a.Host}).Hostname()
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName = cmp.Or(a.User, a.Getenv("USER")), a.Password, a.Path
	if ownHost == "" || remote.SameHost(ownHost, host) {
		config.Passwd = cmp.Or(config.Passwd, a.Getenv("MYSQL_PWD"))
	}
	// The driver would write to the kernel's log.
	config.Logger = &mysql.NopLogger{}
	// A TIMESTAMP comes as text in the session's zone, and only one with no repeated hour keeps every instant.
	config.Params = map[string]string{"time_zone": "'+00:00'"}
	// Results always come in utf8mb4, and the time to connect is bounded already.
	a.TakeOption("charset", "connect_timeout")

	var err error
	mode := preferred
	if socket := a.TakeOption("unix_socket", "socket"); socket != "" {
		config.Net, config.Addr, mode = "unix", socket, disabled
	} else if config.Addr, err = a.HostPort(cmp.Or(a.Getenv("MYSQL_TCP_PORT"), defaultPort)); err != nil {
		return nil, err
	}
	if err := takeTLS(a, config, mode); err != nil {
		return nil, err
	}
	return config, a.RefuseOtherOptions("ssl-mode, ssl-ca, ssl-cert, ssl-key and unix_socket")
}

// The values of MySQL's --ssl-mode.
const (
	disabled       = "DISABLED"
	preferred      = "PREFERRED"
	required       = "REQUIRED"
	verifyCA       = "VERIFY_CA"
	verifyIdentity = "VERIFY_IDENTITY"
)

// takeMode reads the TLS mode as MySQL's client, Go's driver or one of Python's spells it.
func takeMode(a remote.Address, caFile, usual string) string {
	flag := func(spellings ...string) string {
		value := strings.ToLower(a.TakeOption(spellings...))
		switch value {
		case "1", "yes", "on", "y", "t": // SQLAlchemy takes all of these.
			return "true"
		case "0", "no", "off", "n", "f":
			return "false"
		}
		return value
	}
	if caFile != "" {
		usual = verifyCA
	}
	goMode := flag("tls", "ssl")
	return cmp.Or(
		strings.ReplaceAll(strings.ToUpper(a.TakeOption("ssl-mode", "ssl_mode", "sslmode", "sslMode")), "-", "_"),
		map[string]string{"true": verifyIdentity, "false": disabled, "skip-verify": required}[goMode], strings.ToUpper(goMode),
		map[string]string{"true": disabled}[flag("ssl_disabled")],
		map[string]string{"true": verifyIdentity}[flag("ssl_verify_identity", "ssl_check_hostname")],
		map[string]string{"true": verifyCA}[flag("ssl_verify_cert")],
		usual)
}

func takeTLS(a remote.Address, config *mysql.Config, usualMode string) error {
	caFile := cmp.Or(a.TakeOption("ssl-ca", "ssl_ca"), a.CAFile)
	secure, err := remote.TLSConfig(caFile)
	if err != nil {
		return err
	}
	if certificate, key := a.TakeOption("ssl-cert", "ssl_cert"), a.TakeOption("ssl-key", "ssl_key"); certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(key, certificate))
		if err != nil {
			return err
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	mode := takeMode(a, caFile, usualMode)
	switch mode {
	case disabled:
		return nil
	case preferred, required, verifyIdentity:
	case verifyCA:
		secure.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, secure.RootCAs) }
	default:
		return errors.New("the option ssl-mode is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	secure.InsecureSkipVerify = mode != verifyIdentity
	config.TLS, config.AllowFallbackToPlaintext = secure, mode == preferred
	// LDAP, PAM and cloud tokens need the password as it is, which only a known server may have.
	config.AllowCleartextPasswords = mode == verifyCA || mode == verifyIdentity
	return nil
}

// verifyChain checks who signed a server's certificate, and not whose name it bears.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
