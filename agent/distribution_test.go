package agent_test

import (
	"math"
	"strconv"
	"testing"
)

// The figures are those of printed tables, or follow from closed forms: t with 1 degree of freedom is
// Cauchy's distribution, and chi-squared with 2 is exponential.
func TestAModelsQueryMayUseDistributions(t *testing.T) {
	f := newFixture(t, "", "")
	f.exec("CREATE VIEW tails AS SELECT normal_sf(10) AS p")
	for sql, want := range map[string]float64{
		"normal_cdf(1.96)": 0.9750021, "normal_quantile(0.995)": 2.5758293, "p FROM tails": 7.619853e-24,
		"t_cdf(1, 1)": 0.75, "t_sf(-1, 1)": 0.75, "t_sf(1e6, 1)": 1e-6 / math.Pi, "t_quantile(0.025, 10)": -2.2281389,
		"t_quantile(0.975, 1e15)": 1.959964, "t_sf(1.96, 1e18)": 0.0249979,
		"chisq_cdf(2, 2)": 1 - 1/math.E, "chisq_sf(200, 2)": math.Exp(-100), "chisq_sf(-1, 2)": 1, "chisq_quantile(0.95, 1)": 3.8414588,
		"count(t_cdf(nullif(range % 5, 0), nullif(range % 2, 0))) FROM range(10000)": 4000,
	} {
		answer := f.ask("Go", query("SELECT "+sql), done)
		if len(answer.Queries) != 1 {
			t.Fatalf("%s: %v", sql, f.results())
		}
		if got, _ := strconv.ParseFloat(answer.Queries[0].Result.Cells[0][0].Text, 64); math.Abs(got/want-1) > 1e-6 {
			t.Errorf("%s is %v, want %v", sql, got, want)
		}
	}
	f.failsWith(f.session.DB.Exec(t.Context(), "SELECT normal_quantile(95)"), "a probability from 0 to 1, not 95")
	f.failsWith(f.session.DB.Exec(t.Context(), "SELECT t_cdf(1, 0)"), "degrees of freedom")
}
