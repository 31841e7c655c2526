#!/usr/bin/env bash
# Resolves a merge's or rebase's conflicts in dvc.lock and data/reports. Neither side describes the
# merged code, so both are regenerated and staged.
set -euo pipefail

generated=(dvc.lock data/reports)
other_conflicts=$(git diff --name-only --diff-filter=U -- . "${generated[@]/#/:!}")
if [ -n "$other_conflicts" ]; then
  printf 'Resolve and `git add` these files first:\n%s\n' "$other_conflicts" >&2
  exit 2
fi

git restore --source=HEAD --staged --worktree -- "${generated[@]}"
dvc repro
git add -- "${generated[@]}"
