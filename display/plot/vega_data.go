package plot

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"scaup/display/scale"
	"scaup/internal/text/lazy"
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

// tipKey is the key of a value as its tooltip reads.
func (c column) tipKey() string { return "_tip_" + c.key }

// formatted reports whether the rows hold the tooltip's text, which only package cellfmt can write.
func (c column) formatted() bool { return c.Format != "" && c.Scale != Category }

// dataset is the figure's marks as Vega-Lite's inline data.
type dataset struct {
	x, y, color, facet, size, line column
	rows                           []object
	// compact rows have short keys and numbered categories.
	compact bool
	// transforms add to the rows what the encodings need.
	transforms []object
}

func (l *layout) dataset() *dataset {
	if d := l.tabulate(false); len(asJSON(d.rows)) <= maxSpelledOut {
		return d
	}
	return l.tabulate(true)
}

func (l *layout) tabulate(compact bool) *dataset {
	d := &dataset{compact: compact, rows: make([]object, len(l.Marks))}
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
	d.size, d.line = name(l.Size, "_s"), name(l.LineField, "_l")
	if d.color = d.x; l.Kind != Pie {
		d.color = name(l.Color, "_c")
	}
	for i, m := range l.Marks {
		d.rows[i] = d.row(m)
		d.y.put(d.rows[i], m.Y, m.YEnd, compact)
		l.putDetails(d, i)
	}
	putSegments(d.rows, l.segments, l.broken())
	l.tabulateLayers(d)
	return d
}

// row starts the row of a mark with its place.
func (d *dataset) row(m Mark) object {
	row := object{}
	d.x.put(row, m.X, m.XEnd, d.compact)
	d.color.put(row, m.Color, 0, d.compact)
	d.facet.put(row, m.Facet, 0, d.compact)
	return row
}

func (l *layout) putDetails(d *dataset, i int) {
	m, row := l.Marks[i], d.rows[i]
	d.size.put(row, m.Size, 0, d.compact)
	if s := m.Spread; s != nil {
		for k, part := range l.boxParts() {
			part.put(row, []float64{s.Low, s.Q1, s.Q3, s.High}[k], 0, d.compact)
		}
		row["_outliers"] = append([]float64{}, s.Outliers...)
	}
	if l.stacked || l.Kind == Pie {
		row["_order"] = m.Color
	}
	if l.Stack == StackPercent {
		row["_share"] = l.share(i)
	}
	if len(l.Band) > 0 {
		row["_band"] = l.bandText(m)
	}
	if l.labels != nil {
		l.labels[i].put(row)
	}
}

// putSegments marks the points that no line reaches and, if numbered, says which stretch of its line each row is in.
func putSegments(rows []object, segments [][]int, numbered bool) {
	for number, segment := range segments {
		for _, i := range segment {
			if numbered {
				rows[i]["_segment"] = number
			}
			if len(segment) == 1 {
				rows[i]["_alone"] = true
			}
		}
	}
}

// tabulateLayers adds the rows of the other layers to those of the marks, so that facets divide them too.
func (l *layout) tabulateLayers(d *dataset) {
	add := func(layer string, m Mark, values object) object {
		row := merge(d.row(m), values, object{layerKey: layer})
		if l.X.Binned {
			row["_middle"] = l.middle(m)
		}
		d.rows = append(d.rows, row)
		return row
	}
	from := len(d.rows)
	for i, m := range l.Line {
		row := add(lineLayer, m, nil)
		delete(row, d.color.key)
		if d.line.put(row, m.Y, 0, d.compact); l.lineLabels != nil {
			l.lineLabels[i].put(row)
		}
	}
	putSegments(d.rows[from:], l.segmentsOf(l.Line), true)
	from = len(d.rows)
	for _, m := range l.Band {
		add(bandLayer, m, object{"_low": m.Y, "_high": m.YEnd})
	}
	putSegments(d.rows[from:], l.segmentsOf(l.Band), true)
	for _, m := range l.Trends {
		add(trendLayer, Mark{X: m.X, XEnd: m.X, Color: m.Color, Facet: m.Facet}, object{"_trend": m.Y})
		add(trendLayer, Mark{X: m.XEnd, XEnd: m.XEnd, Color: m.Color, Facet: m.Facet}, object{"_trend": m.YEnd})
	}
}

func (b label) put(row object) {
	if b.text == "" {
		return
	}
	row["_label"], row["_label_x"], row["_label_y"] = b.text, math.Round(b.centre.x*2)/2, math.Round(b.centre.y*2)/2
	if b.inside {
		row["_label_ink"] = b.style().color.String()
	}
}

// plainKey reports whether Vega-Lite takes name as it is. It reads dots and brackets as a path, and trips on quotes.
func plainKey(name string) bool {
	return name != "" && name[0] != '_' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) && !unicode.IsDigit(rune(name[0])) && literal(name) == asJSON(name)
}

func (c column) put(row object, v, end float64, compact bool) {
	if !c.used() {
		return
	}
	if row[c.key] = c.datum(v, compact); c.Binned {
		row[c.end()] = end
	}
	if c.formatted() {
		row[c.tipKey()] = c.text(v, end)
	}
}

// datum returns a value as the rows hold it.
func (c column) datum(v float64, compact bool) any {
	switch {
	case c.Binned || compact:
		return v
	case c.Scale == Category:
		return c.Levels[int(v)]
	case c.Scale == Time && scale.Time(v).Year() >= 0 && scale.Time(v).Year() <= 9999:
		// The Z, with a UTC scale, keeps the browser's time zone out of it.
		return scale.Time(v).Format(time.RFC3339Nano)
	default:
		return v
	}
}

// calculate adds a field to the rows and returns its key.
func (d *dataset) calculate(key, expression string) string {
	if !slices.ContainsFunc(d.transforms, func(t object) bool { return t["as"] == key }) {
		d.transforms = append(d.transforms, object{"calculate": expression, "as": key})
	}
	return key
}

func datum(key string) string { return "datum[" + literal(key) + "]" }

// inherited matches, in JSON, a string that names a member of every JavaScript object.
// Vega takes such a string in an expression for one of its own signals, and fails.
var inherited = lazy.Regexp(`(^|[\[,])"(constructor|to(?:Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__)"`)

// literal writes strings, finite numbers and lists of them for Vega's expressions, whose literals are JSON's.
func literal(v any) string {
	return inherited().ReplaceAllStringFunc(asJSON(v), func(found string) string {
		return found[:len(found)-2] + `"+"` + found[len(found)-2:]
	})
}

// vegaTitle adds a space to an inherited name, since Vega makes an expression of each title.
func vegaTitle(text string) string {
	if inherited().MatchString(asJSON(text)) {
		return text + " "
	}
	return text
}

// asJSON takes only what cannot fail: strings, finite numbers, and lists and objects of them.
func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}
