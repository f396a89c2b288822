// Package sql tells what a statement says, without running it.
//
// A query has a typed tree, decoded from DuckDB's own parser: see Decode, Walk, Blocks and Format.
package sql
