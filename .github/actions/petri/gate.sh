#!/usr/bin/env bash
# The logic of action.yml, which describes the PETRI_ variables. It ends with the gate's status.
# PETRI names a binary to use in place of building one.
set -euo pipefail

# The benchmarks are the pull request's code, so they do not get the token.
token=${PETRI_TOKEN:-}
unset PETRI_TOKEN
base=${PETRI_BASE:-}
work=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/petri-action.XXXXXX")
report=$work/run

fail() {
  echo "petri: $1" >&2
  exit 1
}

# isCut holds while the merge base, or a commit after it, may be missing.
isCut() {
  local shallow
  shallow=$(git rev-parse --git-path shallow)
  git merge-base "$1" HEAD >/dev/null || return 0
  [ -s "$shallow" ] && [ -n "$(git rev-list "$1..HEAD" | grep -Fx -f "$shallow")" ]
}

# fetchBase deepens a shallow clone until it has all of the pull request's commits, whose trailers count.
fetchBase() {
  local refspec depth
  if [[ $base =~ ^0+$ || -z $base ]]; then
    fail "there is no base to compare with; set the action's base"
  elif [[ $base =~ ^[0-9a-f]{40,64}$ ]]; then
    refspec=$base against=$base
  elif git check-ref-format "refs/heads/$base"; then
    refspec="+refs/heads/$base:refs/remotes/origin/$base" against=origin/$base
  else
    fail "the base is no branch or commit"
  fi
  if [ "$(git rev-parse --is-shallow-repository)" = false ]; then
    git rev-parse --verify --quiet "$against^{commit}" >/dev/null || git fetch --quiet --no-tags origin "$refspec"
    return
  fi
  for depth in 2 16 128 1024 2147483647; do
    git fetch --quiet --no-tags --depth "$depth" origin "$refspec" "$(git rev-parse HEAD)"
    isCut "$against" || return 0
  done
}

# split adds the words of a text to an array. xargs knows quotes, and expands nothing.
split() {
  [[ $1 =~ [^[:space:]] ]] || return 0
  xargs printf '%s\0' <<<"$1" >"$work/words"
  while IFS= read -r -d '' word; do words+=("$word"); done <"$work/words"
}

# comment edits the one that an earlier run left, if this account wrote it.
comment() {
  local issues=repos/$GITHUB_REPOSITORY/issues id
  export GH_TOKEN=$token MARKER LOGIN
  MARKER="<!-- petri comment: ${PETRI_NAME//[^[:alnum:]_.]/_} -->"
  LOGIN=$(gh api user --jq .login 2>/dev/null) || LOGIN="github-actions[bot]"
  { echo "$MARKER" && cat "$work/summary.md"; } >"$work/comment.md"
  id=$(gh api --paginate "$issues/$PETRI_PULL_REQUEST/comments" \
    --jq '.[] | select(.user.login == env.LOGIN and (.body | startswith(env.MARKER))) | .id') || return
  id=${id%%$'\n'*}
  if [ -n "$id" ]; then
    gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$work/comment.md"
  else
    gh api --silent --method POST "$issues/$PETRI_PULL_REQUEST/comments" --field "body=@$work/comment.md"
  fi
}

petri=${PETRI:-$work/petri}
if [ -z "${PETRI:-}" ]; then
  # The job's own settings are for the user's code, and its Go may be older than petri needs.
  GOFLAGS=-buildvcs=false GOWORK=off GOTOOLCHAIN=auto GOEXPERIMENT='' \
    go -C "$(dirname "$0")/../../.." build -o "$petri" ./cmd/petri
fi
fetchBase
words=()
split "${PETRI_PACKAGES:-./...}"
split "${PETRI_ARGS:-}"

status=0
"$petri" bench --against "$against..." --markdown --out "$report" "${words[@]}" >"$work/summary.md" || status=$?
if [ ! -s "$work/summary.md" ]; then
  echo "### petri could not compare the benchmarks (exit status $status); the job's log says why" >"$work/summary.md"
fi
cat "$work/summary.md" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"
echo "status=$status" >>"${GITHUB_OUTPUT:-/dev/null}"
if [ -e "$report/bench.txt" ]; then
  echo "report=$report" >>"${GITHUB_OUTPUT:-/dev/null}"
  "$petri" report "$report" >/dev/null || echo "::warning::petri could not make its report"
fi
if [[ ${PETRI_COMMENT:-} = true && ${PETRI_PULL_REQUEST:-} =~ ^[0-9]+$ ]]; then
  (comment) || echo "::warning::petri could not comment; a pull request from a fork has no right to"
fi
exit "$status"
