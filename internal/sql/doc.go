// Package sql tells what a statement says, without running it.
//
// Analyze works from tokens. It takes microseconds, and serves any statement, even an unfinished one: its Scope,
// what it Reads and Writes, and its Traits. A query also has a typed tree, which comes from DuckDB's own parser,
// costs a call to it and is exact: see Decode, Walk, Blocks and Format. Whatever must be sure, as the guard must,
// uses the tree.
package sql
