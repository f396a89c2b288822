#!/bin/sh
# Installs, from Debian's packages, the programs that the tests use and this machine lacks.
set -eu

# PROGRAM:PACKAGE needs no package if the program is there, wherever it came from.
wanted="
  bwrap:bubblewrap chromium:chromium git:git mold:mold openssl:openssl pandoc:pandoc pdftotext:poppler-utils
  initdb:postgresql mariadbd:mariadb-server-core mariadb:mariadb-client-core
  xelatex:texlive-xetex texlive-fonts-recommended texlive-plain-generic lmodern
  python3-matplotlib python3-pandas"

for folder in /usr/sbin /usr/lib/postgresql/*/bin; do PATH="$PATH:$folder"; done
has() { command -v "$1" >/dev/null; }
installed() { [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

missing=
for entry in $wanted; do
  has "${entry%:*}" || installed "${entry#*:}" || missing="$missing ${entry#*:}"
done
python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
[ -n "$missing" ] || exit 0

as_root="env DEBIAN_FRONTEND=noninteractive"
[ "$(id -u)" = 0 ] || as_root="sudo $as_root"
echo "Installing what the tests need:$missing"
# shellcheck disable=SC2086
if has apt-get && $as_root apt-get update -qq && $as_root apt-get install -qq --yes --no-install-recommends $missing; then
  exit 0
fi
echo "SKIPPED: those packages could not be installed with apt-get, so the tests that need them will not run"
[ -z "${CI:-}" ]
