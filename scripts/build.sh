#!/bin/sh
# Builds the program: [RELEASE=1] build.sh OUTPUT
set -eu
cd "$(dirname "$0")/.."

# Arrow does without a second JSON library, and SQLite gets the functions and modules of its usual builds.
tags=duckdb_arrow,arrow_json_stdlib,sqlite_math_functions,sqlite_fts5

# Dropping unused code saves 3 MB. Merging the C++ templates that compile alike saves 2 more with mold,
# and nearly 4 with gold, which takes minutes over it.
linker=mold
if [ -n "${RELEASE:-}" ]; then linker=gold; fi
link=
if [ "$(uname -s)" = Linux ]; then
  link=-Wl,--gc-sections
  if $(go env CC) -fuse-ld=$linker -Wl,--version >/dev/null 2>&1; then link="-fuse-ld=$linker $link,--icf=safe"; fi
fi

CGO_ENABLED=1 exec go build -trimpath -tags "$tags" -ldflags "-s -w -extldflags '$link'" -o "$1" ./cmd/scaup
