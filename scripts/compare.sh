#!/usr/bin/env bash
# Usage: scripts/compare.sh BASE OUTPUT
# Reproduces HEAD and its merge base with BASE on this machine, since processors round differently,
# and writes their diff to OUTPUT. The base also runs under each of SEEDS, for the seed noise.
# It checks out both commits, so it needs a clean working tree.
set -euo pipefail

if [ $# -ne 2 ]; then
  echo "Usage: scripts/compare.sh BASE OUTPUT" >&2
  exit 2
fi
if [ -n "$(git status --porcelain --untracked-files=no)" ]; then
  echo "The working tree has uncommitted changes. Commit or stash them first." >&2
  exit 2
fi
export PATH="$PWD/.venv/bin:$PATH"
# The base's results go into a temporary commit, and a runner has no Git identity.
export GIT_{AUTHOR,COMMITTER}_NAME=CI GIT_{AUTHOR,COMMITTER}_EMAIL=ci@localhost

main() { # a function, so that bash has read all of it before a checkout replaces this file
  head=$(git symbolic-ref --quiet --short HEAD || git rev-parse HEAD)
  merge_base=$(git merge-base "$1" HEAD)

  git checkout --quiet --detach "$merge_base"
  trap 'git checkout --quiet --force "$head"' EXIT
  make
  git commit --quiet --all --allow-empty --no-verify -m "Reproduce the merge base"
  base=$(git rev-parse HEAD)
  for seed in ${SEEDS-1 2}; do
    dvc exp run --temp --set-param "seed=$seed"
  done

  trap - EXIT
  git checkout --quiet "$head"
  make
  python -m scripts.diff "$merge_base" --results "$base" > "$2"
}

main "$@"
