#!/usr/bin/env bash
# The tests of `make test`: every one that this machine can run. With CI set, all of them or none.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/languages/bin:$PATH
options=()
missing=()

have() { command -v "$1" >/dev/null; }

# leave_out PYTEST_OPTION WHAT_IS_MISSING
leave_out() {
  options+=("$1")
  missing+=("$2")
}

report() { printf '%s\n' "$1" && printf -- '- %s\n' "${missing[@]}"; }

has_languages() { have go && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; }

has_engine() (
  exports=$(.ci/engine.sh up) && eval "$exports" && have act && have actionlint && have zizmor
)

trap '.ci/engine.sh stop' EXIT
trap 'exit 130' INT TERM HUP

most="every test that starts a program other than git"
bwrap --unshare-all --ro-bind / / true 2>/dev/null ||
  leave_out --quick "bubblewrap, with leave to make user namespaces, for $most"
have jq || leave_out --quick "jq, for $most"
.ci/schemas.sh || leave_out --quick "npm and its registry, for $most"
have chromium || have chromium-browser || have google-chrome ||
  leave_out --without=browser "Chromium, for the tests marked 'browser'"
has_languages ||
  leave_out --without=toolchain "Go and Node.js 20 (or micromamba, to get them), for the tests marked 'toolchain'"
# Without the workflow tools, an engine would be built in vain.
{ { have micromamba || have conda || have act; } && has_engine; } ||
  leave_out --without=engine "Docker, act, actionlint and zizmor (or micromamba, to get the last three), for the tests marked 'engine'"

if [ ${#missing[@]} -gt 0 ] && [ -n "${CI:-}" ]; then
  report "CI leaves no test out, and these are missing:" >&2
  exit 1
fi

status=0
.venv/bin/pytest -q -n 2 --dist loadscope -m "not model" "${options[@]}" "$@" || status=$?
[ ${#missing[@]} = 0 ] || report "Some tests were left out, because these are missing:"
exit $status
