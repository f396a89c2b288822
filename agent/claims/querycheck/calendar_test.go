package querycheck

import (
	"math/rand/v2"
	"testing"
	"time"
)

// Dates that fall at random in whole periods are seldom called partial, and dense ones that stop early nearly always are.
func TestRandomDates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const trials = 200
	for _, u := range []unit{week, month, quarter, year} {
		for _, density := range []float64{0.02, 0.1, 0.3, 0.6, 0.9, 1} {
			alarms, found := 0, 0
			for range trials {
				whole, cut := randomDates(random, u, density)
				_, first := cover(u, whole).partial(false)
				if _, last := cover(u, whole).partial(true); first || last {
					alarms++
				}
				if _, last := cover(u, cut).partial(true); last {
					found++
				}
			}
			if alarms > trials/25 || u > week && density >= 0.6 && found < trials*95/100 {
				t.Errorf("%s, density %v: %d false alarms and %d found in %d trials", u, density, alarms, found, trials)
			}
		}
	}
}

// randomDates returns dates in a few whole periods, and the same without two thirds of the last period.
func randomDates(random *rand.Rand, u unit, density float64) (whole, cut []time.Time) {
	start := time.Date(2018, 1, 1, 0, 0, 0, 0, time.UTC)
	last := start
	for range 2 + random.IntN(5) {
		last = u.next(last)
	}
	end := u.next(last)
	for d := start; d.Before(end); d = d.AddDate(0, 0, 1) {
		if random.Float64() < density {
			if whole = append(whole, d); d.Sub(last) < end.Sub(last)/3 {
				cut = whole
			}
		}
	}
	return whole, cut
}
