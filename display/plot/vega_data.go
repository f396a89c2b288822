package plot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"scaup/display/scale"
)

// maxSpelledOut is the size in bytes past which the data is written with short keys and numbered categories.
const maxSpelledOut = 70_000

// object is a JSON object.
type object = map[string]any

// column is a field as Vega-Lite's data holds it.
type column struct {
	Field
	key string
}

// end is the key of the end of a bin.
func (c column) end() string { return c.key + "_end" }

// dataset is the figure's marks as Vega-Lite's inline data.
type dataset struct {
	x, y, color, facet column
	rows               []object
	// transforms add to the rows what the encodings need.
	transforms []object
}

func (l *layout) dataset() *dataset {
	if d := l.tabulate(false); len(literal(d.rows)) <= maxSpelledOut {
		return d
	}
	return l.tabulate(true)
}

func (l *layout) tabulate(compact bool) *dataset {
	d := &dataset{rows: make([]object, len(l.Marks))}
	var keys []string
	name := func(f Field, short string) column {
		c := column{f, f.Name}
		if compact || !plainKey(f.Name) || slices.Contains(keys, f.Name) {
			c.key = short
		}
		keys = append(keys, c.key, c.end(), c.key+"_start")
		if compact && f.Scale == Category {
			d.calculate(c.key, fmt.Sprintf("%s[%s]", literal(f.Levels), datum(c.key)))
		}
		return c
	}
	d.x, d.y, d.facet = name(l.X, "_x"), name(l.Y, "_y"), name(l.Facet, "_f")
	if d.color = d.x; l.Kind != Pie {
		d.color = name(l.Color, "_c")
	}
	for i, m := range l.Marks {
		row := object{}
		d.x.put(row, m.X, m.XEnd, compact)
		d.y.put(row, m.Y, m.YEnd, compact)
		d.color.put(row, m.Color, 0, compact)
		d.facet.put(row, m.Facet, 0, compact)
		if s := m.Spread; s != nil {
			row["_low"], row["_q1"], row["_q3"], row["_high"] = s.Low, s.Q1, s.Q3, s.High
			row["_outliers"] = append([]float64{}, s.Outliers...)
		}
		d.rows[i] = row
	}
	return d
}

// plainKey reports whether Vega-Lite takes name as it is. It reads dots and brackets as a path, and trips on quotes.
func plainKey(name string) bool {
	return name != "" && name[0] != '_' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) && !unicode.IsDigit(rune(name[0]))
}

func (c column) put(row object, v, end float64, compact bool) {
	switch {
	case !c.used():
	case c.Binned:
		row[c.key], row[c.end()] = v, end
	case c.Scale == Category && !compact:
		row[c.key] = c.Levels[int(v)]
	case c.Scale == Time && !compact && scale.Time(v).Year() >= 0 && scale.Time(v).Year() <= 9999:
		// The Z, with a UTC scale, keeps the browser's time zone out of it.
		row[c.key] = scale.Time(v).Format(time.RFC3339Nano)
	default:
		row[c.key] = v
	}
}

// calculate adds a field to the rows and returns its key.
func (d *dataset) calculate(key, expression string) string {
	d.transforms = append(d.transforms, object{"calculate": expression, "as": key})
	return key
}

func datum(key string) string { return "datum[" + literal(key) + "]" }

// literal writes strings, finite numbers and lists of them for Vega's expressions, whose literals are JSON's.
func literal(v any) string {
	text, _ := json.Marshal(v) //nolint:errchkjson // none of those types can fail
	return string(text)
}
