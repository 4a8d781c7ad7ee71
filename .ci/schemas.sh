#!/usr/bin/env bash
# Unpacks GitHub's published schemas (npm, MIT) into .tools/github-schemas, for the tests' GitHub stand-in.
set -euo pipefail

target=$(cd "$(dirname "$0")/.." && pwd)/.tools/github-schemas
mkdir -p "$target"
work=$(mktemp -d "$target/.download.XXXXXX")
trap 'rm -rf "$work"' EXIT

# unpack PACKAGE@VERSION FILE_IN_PACKAGE SAVED_AS. The last step is a rename, so two callers cannot clash.
unpack() {
  [ ! -s "$target/$3" ] || return 0
  tar -xzf "$work/$(cd "$work" && npm pack --silent "$1")" -C "$work" "package/$2"
  mv "$work/package/$2" "$target/$3"
}

unpack @octokit/openapi@24.0.0 generated/api.github.com.json openapi-24.0.0.json
unpack @octokit/graphql-schema@16.0.0 schema.graphql graphql-16.0.0.graphql
unpack @octokit/webhooks-examples@7.6.1 api.github.com/index.json webhooks-7.6.1.json
