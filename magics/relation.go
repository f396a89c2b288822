package magics

import (
	"context"

	"scaup/internal/sql/sqltext"
)

// relation turns a magic's argument, the name of a table or view or _, into SQL that can follow FROM.
func (in *Interpreter) relation(ctx context.Context, name string) (string, error) {
	var err error
	for _, candidate := range []string{sqltext.Ident(name), sqltext.Name(name)} {
		if _, err = in.DB().Columns(ctx, "FROM "+candidate); err == nil {
			return candidate, nil
		}
	}
	return "", err
}
