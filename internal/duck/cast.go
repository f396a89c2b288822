package duck

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"scaup/internal/sql/sqltext"
)

// UnfitError tells of text that spells no value of a type.
type UnfitError struct{ Text, Type string }

func (e *UnfitError) Error() string {
	return fmt.Sprintf("%s is not a value of the type %s", sqltext.Literal(e.Text), e.Type)
}

// CastLike returns SQL for an expression's value in the wanted type. Nothing is ever rounded or cut: such a value keeps
// its own type or, if it is text, is refused with an UnfitError.
func (db *DB) CastLike(ctx context.Context, value, wanted string) (string, error) {
	found, err := db.Query(ctx, "SELECT typeof(v), v::VARCHAR FROM (SELECT "+value+" AS v)")
	if err != nil {
		return "", err
	}
	own, text := found.Cells[0][0].Text, found.Cells[0][1].Text
	if found.Cells[0][1].Null || own == wanted {
		return value, nil
	}
	// 3.10 is a version where the default is text.
	if typed, isFloat := strings.CutSuffix(value, "'::DOUBLE"); isFloat {
		text = strings.TrimPrefix(typed, "'")
	}
	if wanted == "VARCHAR" {
		if strings.ContainsAny(own, "[(") {
			return value, nil
		}
		return sqltext.Literal(text), nil
	}
	cast := fmt.Sprintf("TRY_CAST(%s AS %s)", value, wanted)
	exact := fmt.Sprintf("TRY_CAST(%s AS %s) = %s", cast, own, value)
	if own == "VARCHAR" {
		// A cast of text would round 2.5 to an integer, and drop the time from a date.
		exact = fmt.Sprintf("%[1]s IS NOT NULL AND coalesce(TRY_CAST(%[1]s::VARCHAR AS DOUBLE) = TRY_CAST(%[2]s AS DOUBLE), "+
			"TRY_CAST(%[1]s::VARCHAR AS TIMESTAMPTZ) = TRY_CAST(%[2]s AS TIMESTAMPTZ), true)", cast, value)
	}
	// An error here means that there is no such cast.
	if fits, err := db.Query(ctx, "SELECT "+exact); err == nil && fits.Cells[0][0].Text == "true" {
		return cast, nil
	}
	switch {
	case strings.HasPrefix(wanted, "DECIMAL") && regexp.MustCompile(`^-?\d+\.\d+$`).MatchString(text):
		// As a literal it is a DECIMAL with as many digits as it needs.
		return text, nil
	case own == "VARCHAR":
		return "", &UnfitError{text, wanted}
	}
	return value, ctx.Err()
}
