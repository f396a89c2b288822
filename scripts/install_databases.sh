#!/bin/sh
# Installs the PostgreSQL and MariaDB servers that the tests start, if they are missing.
set -eu

has() { PATH="$PATH:/usr/sbin" command -v "$1" >/dev/null; }

packages=
has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || packages=postgresql
# These two bring the programs without a system service.
has mariadbd && has mariadb && has mariadb-install-db || packages="$packages mariadb-server-core mariadb-client-core"
[ -n "$packages" ] || exit 0

as_root="env DEBIAN_FRONTEND=noninteractive"
[ "$(id -u)" = 0 ] || as_root="sudo $as_root"
# shellcheck disable=SC2086
if has apt-get && $as_root apt-get update -qq && $as_root apt-get install -qq --yes --no-install-recommends $packages; then
  exit 0
fi
echo "SKIPPED: the tests of %connect need the programs of PostgreSQL and MariaDB on the PATH"
[ -z "${CI:-}" ]
