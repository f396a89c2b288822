package mysql

import (
	"net/url"
	"testing"

	"scaup/internal/data/remote"
)

func TestEverySpellingOfTrueAsksForVerification(t *testing.T) {
	for _, yes := range []string{"True", "1", "yes", "on", "y", "t"} {
		if mode := takeMode(remote.Address{Options: url.Values{"ssl_verify_identity": {yes}}}, "", preferred); mode != verifyIdentity {
			t.Errorf("%s gave %s", yes, mode)
		}
	}
}
