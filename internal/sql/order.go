package sql

// Sorts reports whether the query has an ORDER BY of its own, outside any brackets.
func (s *Statement) Sorts() bool {
	for i := 0; i < len(s.Tokens()); i = s.skip(i) {
		if s.Token(i).Is("ORDER") && s.Token(i+1).Is("BY") {
			return true
		}
	}
	return false
}
