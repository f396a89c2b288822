package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/table"
)

// maxOutliers is about the most points that are drawn beyond all the whiskers together.
const maxOutliers = 1000

// boxQuery finds exact quartiles, and whiskers that reach the furthest values within 1.5 box lengths.
const boxQuery = `
	WITH placed AS NOT MATERIALIZED (SELECT %s, %s AS v FROM %s),
	boxes AS (
		SELECT x, c, f, quantile_cont(v, [0.25, 0.5, 0.75]) AS q, q[1] - 1.5 * (q[3] - q[1]) AS low, q[3] + 1.5 * (q[3] - q[1]) AS high,
			count(*) AS n, count(v) AS k
		FROM placed GROUP BY x, c, f),
	tails AS (
		SELECT x, c, f, min(v) FILTER (v >= low) AS bottom, max(v) FILTER (v <= high) AS top, count(*) FILTER (v < low OR v > high) AS beyond,
			list_concat(min(v, %d) FILTER (v < low), max(v, %[4]d) FILTER (v > high)) AS outliers
		FROM placed JOIN boxes USING (x, c, f) GROUP BY x, c, f)
	SELECT x, 0, c, f, q[2], least(bottom, q[1]), q[1], q[3], greatest(top, q[3]), n, k, coalesce(beyond, 0), coalesce(outliers, [])
	FROM boxes LEFT JOIN tails USING (x, c, f)`

func (j *job) boxes(ctx context.Context) error {
	rows := j.measure(nil)
	g, err := j.series(ctx, j.color, rows)
	if err != nil {
		return err
	}
	limit := g.categoryLimit(true)
	if g.x, err = j.position(ctx, j.x, rows, limit, limit/2); err != nil {
		return err
	}
	places := g.x.size()
	if g.x.Binned {
		places = limit
	}
	perSide := min(50, max(1, maxOutliers/2/(places*g.color.size()*g.facet.size())))
	table, err := j.db.Query(ctx, fmt.Sprintf(boxQuery, g.keys(), j.y.position(), j.from, perSide))
	if err != nil {
		return err
	}
	if err := j.readBoxes(g, table.Cells); err != nil {
		return err
	}
	g.x.nameBins(j.allMarks())
	g.y = exact(j.y)
	j.setFields(g)
	return nil
}

func (j *job) readBoxes(g grouping, rows [][]table.Cell) error {
	var beyond, drawn int64
	for _, cells := range rows {
		row := make([]float64, len(cells)-1)
		for i := range row {
			row[i] = cells[i].Float()
		}
		mark, placed := g.mark(row)
		if !placed || math.IsNaN(row[4]) {
			j.leftOut += int64(row[9])
			continue
		}
		mark.Y, mark.Spread = row[4], &plot.Spread{Low: row[5], Q1: row[6], Q3: row[7], High: row[8]}
		if err := json.Unmarshal([]byte(cells[len(row)].Text), &mark.Spread.Outliers); err != nil {
			return fmt.Errorf("reading a box's outliers: %w", err)
		}
		slices.Sort(mark.Spread.Outliers)
		j.figure.Marks = append(j.figure.Marks, mark)
		j.leftOut, j.combined = j.leftOut+int64(row[9]-row[10]), j.combined || row[9] > 1
		beyond, drawn = beyond+int64(row[11]), drawn+int64(len(mark.Spread.Outliers))
	}
	if !j.hideFarOutliers(beyond) && drawn < beyond {
		j.notef("Sampled: the %s furthest of %s.", display.Thousands(drawn), display.Count(beyond, "outlier"))
	}
	return nil
}
