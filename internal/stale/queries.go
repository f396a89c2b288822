package stale

import "slices"

// maxQueries keeps the cost of a write flat, however long the chain of tables behind it.
const maxQueries = 16

// QueriesBehind lists the SQL that made these objects and those that they were made from. Sessions do not store it.
func (t *Tracker) QueriesBehind(objects []Object) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.queriesBehind("", objects)
}

func (t *Tracker) queriesBehind(own string, from []Object) (queries []string) {
	if own != "" {
		queries = []string{own}
	}
	for _, o := range from {
		for _, query := range t.now(t.key(o)).queries {
			if len(queries) < maxQueries && !slices.Contains(queries, query) {
				queries = append(queries, query)
			}
		}
	}
	return queries
}
