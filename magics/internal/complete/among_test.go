package complete

import (
	"testing"

	"scaup/internal/duck"
)

func TestARemoteTableIsKnownByEachEndingOfItsName(t *testing.T) {
	listing := []duck.Relation{{SQL: "memory.default.visits", Columns: []duck.RelationColumn{{Name: "hits"}}}}
	for _, name := range []string{"visits", "default.visits", "memory.default.visits"} {
		statement := "SELECT 1 FROM " + name + " v WHERE v.h"
		if matches, _ := Among(listing, statement, len(statement)); len(matches) != 1 || matches[0].Text != "hits" {
			t.Errorf("%s: got %v", name, matches)
		}
	}
}
