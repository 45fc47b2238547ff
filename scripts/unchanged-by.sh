#!/usr/bin/env bash
# Runs a command, and fails if it changed, added or removed a file that Git doesn't ignore.
set -euo pipefail
cd "$(dirname "$0")/.."

# A private index leaves the real one, and any uncommitted work, alone.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
snapshot() { GIT_INDEX_FILE=$scratch/index bash -c 'git add --all && git write-tree'; }

before=$(snapshot)
"$@"
after=$(snapshot)
if [[ $before != "$after" ]]; then
	git --no-pager diff "$before" "$after"
	echo "These files were out of date, and have been rewritten. Commit them." >&2
	exit 1
fi
