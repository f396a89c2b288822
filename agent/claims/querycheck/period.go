package querycheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"scaup/internal/sql"
	"scaup/internal/table"
)

// comparison is how a scope sets periods side by side: as rows, by its keys, or as columns, by conditions,
// or by taking one period in its WHERE while its peers take others.
type comparison struct {
	bucket
	scope *scope
	keys  []sql.Expr
	// totals are the sums and counts. For columns, each has the condition at its index.
	totals     []*sql.Call
	conditions []sql.Expr
	peers      []*comparison
	tableName  string
}

func findPartialPeriods(s *scope) {
	if !s.Groups() {
		return
	}
	totals := filter(s.totals(), isAdditive)
	if len(totals) == 0 {
		return
	}
	rows, columns := comparison{scope: s, totals: totals}, comparison{scope: s}
	var buckets []bucket
	for _, key := range s.keys() {
		if found := bucketsOf(term{s, key}); len(found) > 0 {
			rows.keys, buckets = append(rows.keys, key), append(buckets, found...)
		}
	}
	if len(buckets) > 0 {
		rows.check(buckets)
		return
	}
	for _, call := range totals {
		condition := conditionOf(call)
		if found := s.conditionBuckets(condition); len(found) > 0 {
			columns.totals, columns.conditions = append(columns.totals, call), append(columns.conditions, condition)
			buckets = append(buckets, found...)
		}
	}
	if len(columns.totals) > 1 {
		columns.check(buckets)
	} else {
		rows.checkAgainstPeers()
	}
}

func (p *comparison) checkAgainstPeers() {
	s := p.scope
	others := filter(s.c.scopes, func(other *scope) bool { return other != s && other.Where != nil && other.Groups() })
	if s.Where == nil || len(others) == 0 {
		return
	}
	buckets := s.conditionBuckets(s.Where)
	if len(buckets) == 0 {
		return
	}
	own := finest(buckets)
	for _, other := range others {
		if found := other.conditionBuckets(other.Where); len(found) > 0 {
			if b := finest(found); b.unit == own.unit && slices.Equal(namesIn(b.date.expr), namesIn(own.date.expr)) {
				p.peers = append(p.peers, &comparison{bucket: b, scope: other})
			}
		}
	}
	if len(p.peers) > 0 {
		p.check(buckets)
	}
}

func finest(buckets []bucket) bucket {
	return slices.MinFunc(buckets, func(a, b bucket) int { return int(a.unit - b.unit) })
}

func (p *comparison) check(buckets []bucket) {
	p.bucket = finest(buckets)
	names := namesIn(p.date.expr)
	dated := p.table()
	if dated == nil {
		return
	}
	p.tableName = dated.name()
	// Periods of two dates, as in a table of cohorts, are uneven by design.
	if len(names) != 1 || slices.ContainsFunc(buckets, func(b bucket) bool { return !slices.Equal(namesIn(b.date.expr), names) }) || p.datesAreExtremes() {
		return
	}
	covered := p.cover((*comparison).coveredTicks)
	if !slices.ContainsFunc(buckets, func(b bucket) bool { return !b.cyclic }) && covered.wraps() {
		if taken := p.cover((*comparison).usedTicks); taken.wraps() {
			p.checkCycle(covered, taken)
			return
		}
	}
	for _, atEnd := range []bool{true, false} {
		if edge, ok := covered.partial(atEnd); ok {
			p.confirm(edge, atEnd)
		}
	}
}

// cover measures the ticks of the comparison and its peers.
func (p *comparison) cover(ticksOf func(*comparison) ticks) *coverage {
	all := ticksOf(p)
	for _, peer := range p.peers {
		maps.Copy(all, ticksOf(peer))
	}
	return cover(p.unit, slices.SortedFunc(maps.Keys(all), time.Time.Compare))
}

// checkCycle reports totals by month or quarter of the year to which some add a year more than others.
func (p *comparison) checkCycle(covered, taken *coverage) {
	years := taken.unevenYears()
	if years == 0 || len(covered.periods) != len(taken.periods) || len(p.keys) == 0 {
		return
	}
	columns, ok := p.spoiledColumns(nil)
	if !ok || slices.ContainsFunc(p.totals, func(call *sql.Call) bool { return len(p.scope.conditionBuckets(conditionOf(call))) > 0 }) {
		return
	}
	name := namesIn(p.date.expr)[0]
	p.scope.c.report(Doubt{
		Kind: PartialPeriod,
		Text: fmt.Sprintf("%s runs from %s to %s, so some %ss add up %d years and the others only %d.", name,
			p.unit.label(taken.periods[0].start), p.unit.label(taken.periods[len(taken.periods)-1].start), p.unit, years+1, years),
		Advice:  fmt.Sprintf("Group by the year as well, or keep to whole years, or average each %s over its years.", p.unit),
		Columns: columns,
		Subject: []string{p.tableName, name},
	})
}

// datesAreExtremes reports whether the dates are such as each customer's first, which say nothing of what the data covers.
func (p *comparison) datesAreExtremes() bool {
	from, _ := term{p.date.scope, uncast(p.date.expr)}.origin()
	return len(sql.Aggregates(from.expr))+len(sql.Own[*sql.Window](from.expr)) > 0
}

// table returns the relation that has the dates, or nil.
func (p *comparison) table() *relation {
	if tables := p.date.scope.tablesOf(p.date.expr); len(tables) == 1 {
		return tables[0]
	}
	return nil
}

func (p *comparison) tick() string {
	name, _ := p.unit.tick()
	return fmt.Sprintf("date_trunc('%s', try_cast(%s AS TIMESTAMP))::TIMESTAMP", name, p.scope.c.sql(p.date.expr))
}

// coveredTicks returns the dates of the whole table, less those that the query filters out by date.
// Other filters do not count: a product that last sold on the 10th had the whole month to sell in.
func (p *comparison) coveredTicks() ticks {
	s, dated := p.date.scope, p.table()
	if dated == nil {
		return ticks{}
	}
	byDate := filter(sql.Conjuncts(s.Where), func(condition sql.Expr) bool {
		own := filter(sql.Own[*sql.Column](condition), func(column *sql.Column) bool { return !strings.HasPrefix(sql.Fold(column.Path.Name()), "current_") })
		return len(own) > 0 && !slices.ContainsFunc(own, func(column *sql.Column) bool {
			return !slices.Equal(namesIn(column), namesIn(p.date.expr)) || !slices.Equal(s.tablesOf(column), []*relation{dated})
		})
	})
	rows := s.probe(fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s", p.tick(), dated.sql(), s.c.all(byDate)))
	return byTick(rows)
}

// ticks holds the rows of a probe by their first cell, which is taken off.
type ticks map[time.Time][][]table.Cell

func byTick(rows *table.Table) ticks {
	found := ticks{}
	if rows != nil {
		for _, row := range rows.Cells {
			if t, err := time.Parse(time.DateTime, row[0].Text); err == nil {
				found[t] = append(found[t], row[1:])
			}
		}
	}
	return found
}

// usedTicks returns the dates that the query takes after all its joins and filters, with the keys or conditions at each.
func (p *comparison) usedTicks() ticks {
	s := p.scope
	items, names, where := []string{p.tick() + " AS probe_tick"}, []string{"probe_tick"}, s.where()
	var conditions []string
	for i, e := range slices.Concat(p.keys, p.conditions) {
		name := fmt.Sprintf("probe_key%d", i)
		items, names = append(items, s.c.sql(e)+" AS "+name), append(names, name)
		conditions = append(conditions, "("+s.c.sql(e)+")")
	}
	if len(p.conditions) > 0 {
		where += " AND (" + strings.Join(conditions, " OR ") + ")"
	}
	var changes patch
	defer changes.undo()
	if len(p.nested) > 0 {
		changes.export(p.nested, p.tick(), "probe_tick")
		items[0] = "probe_tick"
	}
	return byTick(s.probe("SELECT DISTINCT " + strings.Join(names, ", ") + " FROM " + s.rows(where, items...)))
}

// confirm reports a period that the data covers in part, if the result sets it beside fuller ones.
func (p *comparison) confirm(edge period, atEnd bool) {
	taken := p.cover((*comparison).usedTicks)
	i := slices.IndexFunc(taken.periods, func(other period) bool { return other.start.Equal(edge.start) })
	if i < 0 || taken.shortfall(taken.periods[i], atEnd) == 0 {
		return
	}
	var inside [][]table.Cell
	for t, rows := range p.usedTicks() {
		if p.unit.start(t).Equal(edge.start) {
			inside = append(inside, rows...)
		}
	}
	columns, ok := p.spoiledColumns(inside)
	if !ok || len(inside) == 0 {
		return
	}
	rows, ok := p.spoiledRows(inside, edge)
	if !ok {
		return
	}
	name, layout := namesIn(p.date.expr)[0], time.DateOnly
	if p.unit == day {
		layout = "15:00"
	}
	which, fact := "first", "starts at "+edge.first.Format(layout)
	if atEnd {
		which, fact = "last", "ends at "+edge.last.Format(layout)
	}
	p.scope.c.report(Doubt{
		Kind: PartialPeriod,
		Text: fmt.Sprintf("The %s %s, %s, is incomplete: %s %s, so its totals cannot be compared with those of a whole %[2]s.",
			which, p.unit, p.unit.label(edge.start), name, fact),
		Advice: fmt.Sprintf("Leave the %s %s out, or compare the same part of each %[2]s, or say in the answer that it is incomplete and draw no trend from it.",
			which, p.unit),
		Columns: columns,
		Rows:    rows,
		Subject: []string{p.tableName, name},
	})
}
