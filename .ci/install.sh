#!/usr/bin/env bash
# Installs the programs that are missing, as far as it may: with apt as root or with sudo that asks for no password,
# and with micromamba or conda into .tools/.
#
#   .ci/install.sh basics   Python and git. It fails without them.
#   .ci/install.sh all      also what the tests use. test.sh reports what is still missing.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo -n)
updated=false

have() { command -v "$1" >/dev/null; }

may_install() {
  have apt-get && "${as_root[@]}" true 2>/dev/null || return 1
  $updated || "${as_root[@]}" apt-get -qq update || return 1
  updated=true
}

# A failure is not fatal here: whoever needs the program says so.
install() {
  may_install || return 0
  echo "Installing $*" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "$@" >/dev/null || true
}

# offers PACKAGE VERSION: whether apt has that version or a later one.
offers() {
  may_install || return 1
  local version
  version=$(LC_ALL=C apt-cache policy "$1" | sed -n 's/ *Candidate: \([0-9]*:\)\?\([0-9].*\)/\2/p')
  [ -n "$version" ] && dpkg --compare-versions "$version" ge "$2"
}

has_python() { "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

basics() {
  has_python || install python3 python3-venv ca-certificates
  have git || install git
  if ! has_python || ! have git; then
    echo "This needs git, and Python 3.11 or later with venv: sudo apt-get install git python3-venv" >&2
    echo "To use another Python: make PYTHON=python3.12 ..." >&2
    exit 1
  fi
}

# Most distributions' Go and Node.js are older than the projects that people bring.
languages() {
  local installer wanted=()
  PATH=$PWD/.tools/languages/bin:$PATH
  have go || wanted+=(go-nocgo)
  have npm || wanted+=(nodejs=20)
  [ ${#wanted[@]} -gt 0 ] || return 0
  if installer=$(command -v micromamba || command -v conda); then
    local verb=create
    [ ! -d .tools/languages/conda-meta ] || verb=install
    "$installer" $verb -q -y -p "$PWD/.tools/languages" --override-channels -c conda-forge "${wanted[@]}" || true
  fi
  if ! have go && offers golang-go 1.21; then install golang-go; fi
  have npm || install npm # any version can fetch GitHub's schemas
}

basics
if [ "${1:-}" = all ]; then
  have bwrap || install bubblewrap
  have jq || install jq
  have chromium || have chromium-browser || have google-chrome || install chromium
  dpkg --status libatomic1 >/dev/null 2>&1 || install libatomic1 # for Playwright's driver
  [ -x /usr/bin/python3 ] || install python3
  python3 -c 'import pip' 2>/dev/null || install python3-pip
  languages
fi
