package magics

import (
	"context"
	"strings"

	"scaup/internal/sqltext"
)

// Relation turns a magic's argument, the name of a table or view or _, into SQL that can follow FROM.
func (in *Interpreter) Relation(ctx context.Context, name string) (string, error) {
	whole := sqltext.Ident(name)
	candidates := []string{whole}
	if parts, ok := sqltext.QualifiedName(name); ok && len(parts) > 1 {
		for i, part := range parts {
			parts[i] = sqltext.Ident(part)
		}
		candidates = append(candidates, strings.Join(parts, "."))
	}
	var err error
	for _, candidate := range candidates {
		if _, err = in.DB().Columns(ctx, "FROM "+candidate); err == nil {
			return candidate, nil
		}
	}
	return "", err
}
