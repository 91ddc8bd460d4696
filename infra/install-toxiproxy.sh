#!/usr/bin/env bash
# Builds the pinned Toxiproxy with Go 1.22 or newer, as FOLDER/toxiproxy-server.
set -euo pipefail
(($# == 1)) || { echo "usage: $0 FOLDER" >&2; exit 2; }
module=$(cat "$(dirname "$0")/toxiproxy.module")
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
CGO_ENABLED=0 GOBIN=$built go install -ldflags "-X ${module%/cmd/*}.Version=${module##*@v}" "$module"
install -D "$built/server" "$1/toxiproxy-server" # go names it after its folder
