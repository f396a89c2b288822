package duck

import (
	"fmt"
	"math"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"
	"gonum.org/v1/gonum/mathext"
)

// distribution gives SQL the functions NAME_cdf, NAME_sf and NAME_quantile, which DuckDB lacks.
// sf is the upper tail. It is not 1 - cdf, which would round a small p-value to zero.
type distribution struct {
	name string
	// hasDF is true if the functions take the degrees of freedom as a second argument.
	hasDF             bool
	cdf, sf, quantile func(x, df float64) float64
}

var distributions = []distribution{
	{
		name:     "normal",
		cdf:      func(x, df float64) float64 { return normalSF(-x, df) },
		sf:       normalSF,
		quantile: func(p, _ float64) float64 { return mathext.NormalQuantile(p) },
	},
	{
		name: "t", hasDF: true,
		cdf: func(x, df float64) float64 { return studentSF(-x, df) }, sf: studentSF, quantile: studentQuantile,
	},
	{
		name: "chisq", hasDF: true,
		cdf:      func(x, df float64) float64 { return mathext.GammaIncReg(df/2, finite(x)/2) },
		sf:       func(x, df float64) float64 { return mathext.GammaIncRegComp(df/2, finite(x)/2) },
		quantile: func(p, df float64) float64 { return 2 * mathext.GammaIncRegInv(df/2, p) },
	},
}

func normalSF(x, _ float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

func finite(x float64) float64 { return min(max(x, 0), math.MaxFloat64) }

// normalDF is where the beta function's rounding outgrows the difference between t and the normal distribution.
const normalDF = 1e8

func studentSF(x, df float64) float64 {
	if df > normalDF {
		return normalSF(x, df)
	}
	tail := mathext.RegIncBeta(df/2, 0.5, df/(df+x*x)) / 2
	if x < 0 {
		return 1 - tail
	}
	return tail
}

func studentQuantile(p, df float64) float64 {
	if df > normalDF {
		return mathext.NormalQuantile(p)
	}
	y := mathext.InvRegIncBeta(df/2, 0.5, 2*min(p, 1-p))
	return math.Copysign(math.Sqrt(df*(1-y)/y), p-0.5)
}

// distributionFunction is one SQL function of a distribution.
type distributionFunction struct {
	name             string
	hasDF, isInverse bool
	fn               func(x, df float64) float64
}

// registerDistributions adds functions that are pure, so the guard has nothing against them.
func (db *DB) registerDistributions() {
	double := capi.CreateLogicalType(capi.TypeDouble)
	defer capi.DestroyLogicalType(&double)
	for _, d := range distributions {
		for _, f := range []distributionFunction{
			{d.name + "_cdf", d.hasDF, false, d.cdf}, {d.name + "_sf", d.hasDF, false, d.sf}, {d.name + "_quantile", d.hasDF, true, d.quantile},
		} {
			function := capi.CreateScalarFunction()
			capi.ScalarFunctionSetName(function, f.name)
			if capi.ScalarFunctionAddParameter(function, double); f.hasDF {
				capi.ScalarFunctionAddParameter(function, double)
			}
			capi.ScalarFunctionSetReturnType(function, double)
			capi.ScalarFunctionSetExtraInfo(function, lend(f), releaseCallback)
			capi.ScalarFunctionSetFunction(function, scalarFunctionCallback)
			// Only a DuckDB with such a function of its own refuses, and then that one serves.
			capi.RegisterScalarFunction(db.conn, function)
			capi.DestroyScalarFunction(&function)
		}
	}
}

func (f distributionFunction) apply(in capi.DataChunk, out capi.Vector) error {
	xs := viewOf(capi.DataChunkGetVector(in, 0))
	dfs := xs
	if f.hasDF {
		dfs = viewOf(capi.DataChunkGetVector(in, 1))
	}
	capi.VectorEnsureValidityWritable(out)
	results := unsafe.Slice((*float64)(capi.VectorGetData(out)), rowsIn(in))
	for row := range results {
		if xs.isNull(row) || dfs.isNull(row) {
			capi.ValiditySetRowInvalid(capi.VectorGetValidity(out), capi.IdxT(row))
			continue
		}
		switch x, df := at[float64](xs, row), at[float64](dfs, row); {
		case math.IsNaN(x) || math.IsNaN(df):
			results[row] = math.NaN()
		case f.isInverse && (x < 0 || x > 1):
			return fmt.Errorf("%s takes a probability from 0 to 1, not %v", f.name, x)
		case f.hasDF && (df <= 0 || math.IsInf(df, 0)):
			return fmt.Errorf("%s takes degrees of freedom that are finite and above 0, not %v", f.name, df)
		default:
			results[row] = f.fn(x, df)
		}
	}
	return nil
}
