package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Keyed is an item that users name by a short id.
type Keyed interface{ Key() string }

// List holds items in the order of their arrival. An id is never given twice, even after a deletion.
type List[T Keyed] struct {
	LastID int `json:"last_id"`
	Items  []T `json:"items"`
}

// NextID returns a new id, such as f3 for the prefix f.
func (l *List[T]) NextID(prefix string) string {
	l.LastID++
	return prefix + strconv.Itoa(l.LastID)
}

// Index returns the position of the item with that id, or -1.
func (l *List[T]) Index(id string) int {
	return slices.IndexFunc(l.Items, func(item T) bool { return item.Key() == id })
}

// Delete removes the items with these ids.
func (l *List[T]) Delete(ids ...string) {
	l.Items = slices.DeleteFunc(l.Items, func(item T) bool { return slices.Contains(ids, item.Key()) })
}

// Check refuses a list read from a file if NextID could not have given its ids. Ids also name files.
func (l *List[T]) Check(name, prefix string) error {
	last := 0
	for _, item := range l.Items {
		n, _ := strconv.Atoi(strings.TrimPrefix(item.Key(), prefix))
		if n <= last || n > l.LastID || item.Key() != prefix+strconv.Itoa(n) {
			return Damaged(name, fmt.Errorf("the id %q is out of sequence", item.Key()))
		}
		last = n
	}
	return nil
}
