package duck

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"scaup/internal/sql"
)

// maxLogged bounds the log. Past it, everything counts as written.
const maxLogged = 10_000

// sharedSettings can alter the rows of a query that does not name them.
var sharedSettings = []string{"timezone", "calendar", "search_path", "default_order", "default_null_order", "default_collation",
	"integer_division", "ieee_floating_point_ops"}

// object is something that can be written. It goes by its bare name, so the log errs towards reporting a change.
type object struct{ kind, name string }

var everything = object{kind: "everything"}

func named(kind, name string) object { return object{kind, sql.Fold(name)} }

// writeLog tells when each table, view, macro, variable and setting was last written.
type writeLog struct {
	written map[object]time.Time
	// pending holds the writes of the open transaction, and undone those that were rolled back.
	pending map[object]period
	undone  []undoneWrite
	// triggers is set once a write to one table may change others.
	triggers bool
}

type period struct{ first, last time.Time }

// undoneWrite was seen only by the results of its period, which ends at the rollback.
type undoneWrite struct {
	object
	period
}

func (l *writeLog) note(s *sql.Statement, inTransaction bool) {
	w := s.Writes()
	if l.triggers = l.triggers || s.Definition().Kind == "trigger"; w.IfAbsent {
		return
	}
	var objects []object
	for kind, paths := range map[string][]sql.Path{"relation": w.Relations, "macro": w.Macros, "schema": w.Schemas} {
		for _, path := range paths {
			objects = append(objects, named(kind, path.Name()))
		}
	}
	if w.Unknown || l.triggers && len(w.Relations) > 0 && s.Definition().Kind == "" {
		objects = append(objects, everything)
	}
	now := time.Now()
	for _, o := range objects {
		l.add(o, now, inTransaction)
	}
	// A rollback restores neither variables nor settings.
	for _, name := range w.Variables {
		l.add(named("variable", name), now, false)
	}
	for _, name := range w.Settings {
		l.add(named("setting", name), now, false)
	}
}

func (l *writeLog) add(o object, at time.Time, pending bool) {
	if l.written == nil {
		l.written, l.pending = map[object]time.Time{}, map[object]period{}
	}
	if len(l.written)+len(l.pending)+len(l.undone) > maxLogged {
		l.written, l.pending, l.undone = map[object]time.Time{everything: at}, map[object]period{everything: {at, at}}, nil
	}
	switch earlier, again := l.pending[o]; {
	case !pending:
		l.written[o] = at
	case again:
		l.pending[o] = period{earlier.first, at}
	default:
		l.pending[o] = period{at, at}
	}
}

func (l *writeLog) endTransaction(committed bool) {
	for o, p := range l.pending {
		if !committed {
			l.undone = append(l.undone, undoneWrite{o, period{p.first, time.Now()}})
		} else if p.last.After(l.written[o]) {
			l.written[o] = p.last
		}
	}
	clear(l.pending)
}

// changedSince returns when something in reads last changed, or zero if nothing is other than it was at since.
func (l *writeLog) changedSince(reads sql.Reads, since time.Time) time.Time {
	objects := l.objectsIn(reads)
	times := append(fileTimes(reads.Files), since)
	for o := range objects {
		times = append(times, l.written[o], l.pending[o].last)
	}
	for _, undone := range l.undone {
		if objects[undone.object] && undone.first.Before(since) {
			times = append(times, undone.last)
		}
	}
	if latest := slices.MaxFunc(times, time.Time.Compare); latest.After(since) {
		return latest
	}
	return time.Time{}
}

func (l *writeLog) objectsIn(reads sql.Reads) map[object]bool {
	objects := map[object]bool{everything: true}
	for _, path := range slices.Concat(reads.Tables, reads.Views) {
		objects[named("relation", path.Name())] = true
		for _, schema := range path[:len(path)-1] {
			objects[named("schema", schema)] = true
		}
	}
	// A table can have a name such as "sales.csv".
	for kind, names := range map[string][]string{"macro": reads.Functions, "variable": reads.Variables, "setting": sharedSettings, "relation": reads.Files} {
		for _, name := range names {
			objects[named(kind, name)] = true
		}
	}
	// Once there is a search path, a bare name may be in any schema. SQL that is put together as it runs may read any table.
	_, searches := l.written[named("setting", "search_path")]
	anyTable := reads.Dynamic && (slices.Contains(reads.Functions, "query") || slices.Contains(reads.Functions, "query_table"))
	for o := range maps.Keys(l.written) {
		objects[o] = objects[o] || o.kind == "schema" && searches || o.kind == "relation" && anyTable
	}
	maps.DeleteFunc(objects, func(_ object, read bool) bool { return !read })
	return objects
}

// fileTimes tells when the local files that patterns name were written.
func fileTimes(patterns []string) []time.Time {
	var times []time.Time
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // Text that is no pattern names no file.
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().Before(time.Now()) {
				times = append(times, info.ModTime())
			}
		}
	}
	return times
}
