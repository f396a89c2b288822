// Package early has DuckDB open on another core while Go initialises the rest of the program that imports it.
package early

import "scaup/internal/duck/instance"

func init() { instance.Prepare() }
