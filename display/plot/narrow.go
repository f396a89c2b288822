package plot

// A chart that was shrunk to a phone's screen would have text of 6 pixels, so it is laid out anew.
const (
	phoneWidth  = 375
	phoneHeight = 220
	// The panel starts at the first width, and gives up what its axes need down to the second.
	phonePanel      = 290
	leastPhonePanel = 140
)

// narrowSVG draws the chart for a phone, in the colours that it has at full width.
func (d Drawing) narrowSVG() string {
	hues := func(Field) []int { return d.layout.hues }
	l := arrange(d.figure, d.layout.fonts, hues, phonePanel)
	if over := l.frame().size.x - phoneWidth; over > 10 {
		l = arrange(d.figure, l.fonts, hues, max(phonePanel-over, leastPhonePanel))
	}
	return l.svg(l.frame())
}
