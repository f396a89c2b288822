#!/bin/sh
# Builds the program as it is released: build.sh OUTPUT
set -eu
cd "$(dirname "$0")/.."

# Arrow does without a second JSON library, and SQLite gets the functions and modules of its usual builds.
tags=duckdb_arrow,arrow_json_stdlib,sqlite_math_functions,sqlite_fts5

# Dropping unused code saves 3 MB. gold saves 3 more, by merging the C++ templates that compile alike.
link=
if [ "$(uname -s)" = Linux ]; then
  link=-Wl,--gc-sections
  if $(go env CC) -fuse-ld=gold -Wl,--version >/dev/null 2>&1; then link="-fuse-ld=gold $link,--icf=safe"; fi
fi

CGO_ENABLED=1 exec go build -trimpath -tags "$tags" -ldflags "-s -w -extldflags '$link'" -o "$1" ./cmd/scaup
