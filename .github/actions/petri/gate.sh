#!/usr/bin/env bash
# The logic of action.yml, which describes the PETRI_ variables. It ends with the gate's status.
# PETRI names a binary to use in place of building one.
set -euo pipefail

# The benchmarks are the pull request's code, so they do not get the token.
token=${PETRI_TOKEN:-}
unset PETRI_TOKEN
base=${PETRI_BASE:-}
command=${PETRI_COMMAND:-bench}
work=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/petri-action.XXXXXX")
report=$work/run

fail() {
  echo "petri: $1" >&2
  exit 1
}

# trust lets git work in the job's own checkout. In a container that is another user's, and
# what actions/checkout allows lasts only for its own step.
trust() {
  local next=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$next=safe.directory" "GIT_CONFIG_VALUE_$next=$1" GIT_CONFIG_COUNT=$((next + 1))
}

trustCheckouts() {
  local folder marker
  folder=$(pwd -P)
  while [ ! -e "$folder/.git" ] && [ "$folder" != "$(dirname "$folder")" ]; do folder=$(dirname "$folder"); done
  [ -e "$folder/.git" ] || fail "this folder is in no git checkout; actions/checkout has to come first, and a container needs git"
  trust "$folder"
  [ -e "$folder/.gitmodules" ] || return 0
  while IFS= read -r -d '' marker; do trust "${marker%/.git}"; done < <(find "$folder" -mindepth 2 -name .git -prune -print0)
}

# checkEvent refuses those for which checkout gives the base branch, which would be compared with itself.
checkEvent() {
  case ${GITHUB_EVENT_NAME:-} in
    pull_request_target | workflow_run | issue_comment)
      fail "the event $GITHUB_EVENT_NAME checks out the base branch, and its token must not meet a pull request's code; use pull_request"
      ;;
  esac
}

buildPetri() {
  local release
  release=$(GOTOOLCHAIN=local go version) || fail "there is no go; actions/setup-go has to come first"
  if [[ $release =~ \ go1\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -lt 21 ]; then
    fail "go1.${BASH_REMATCH[1]} cannot fetch the Go that builds petri; give actions/setup-go 'go-version: stable', not go-version-file"
  fi
  # The job's own settings are for the user's code, and its Go may be older than petri needs.
  GOFLAGS=-buildvcs=false GOWORK=off GOTOOLCHAIN=auto GOEXPERIMENT='' GOOS='' GOARCH='' \
    go -C "$(dirname "$0")/../../.." build -o "$petri" ./cmd/petri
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
    git rev-parse --verify --quiet "$against^{commit}" >/dev/null || git fetch --quiet --no-tags --no-recurse-submodules origin "$refspec"
    return
  fi
  for depth in 2 16 128 1024 2147483647; do
    git fetch --quiet --no-tags --no-recurse-submodules --depth "$depth" origin "$refspec" "$(git rev-parse HEAD)"
    isCut "$against" || return 0
  done
}

# fetchSubmodules FOLDER COMMIT fetches what a commit has of each, since checkout clones them at depth 1.
fetchSubmodules() {
  local mode object path
  while read -r -d '' mode _ object path; do
    [ "$mode" = 160000 ] && [ -e "$1/$path/.git" ] || continue
    git -C "$1/$path" cat-file -e "$object" 2>/dev/null || git -C "$1/$path" fetch --quiet --no-tags --depth 1 origin "$object"
    fetchSubmodules "$1/$path" "$object"
  done < <(git -C "$1" ls-tree -r -z "$2")
}

# split adds the words of a text to an array. xargs knows quotes, and expands nothing.
split() {
  [[ $1 =~ [^[:space:]] ]] || return 0
  xargs printf '%s\0' <<<"${1//$'\r'/}" >"$work/words"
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

case $command in
  bench) packages=${PETRI_PACKAGES:-./...} ;;
  check) packages=${PETRI_PACKAGES:-} ;;
  *) fail "the action's command is either bench or check" ;;
esac
checkEvent
trustCheckouts
petri=${PETRI:-$work/petri}
[ -n "${PETRI:-}" ] || buildPetri
fetchBase
old=$(git merge-base "$against" HEAD) || fail "$against and this checkout have no commit in common"
if [[ ${PETRI_PULL_REQUEST:-} =~ ^[0-9]+$ && $old = "$(git rev-parse HEAD)" ]]; then
  fail "this checkout has none of the pull request's commits, so the base would be compared with itself; leave out checkout's ref"
fi
fetchSubmodules "$(git rev-parse --show-toplevel)" "$old"
words=()
split "$packages"
split "${PETRI_ARGS:-}"

status=0
"$petri" "$command" --against "$against..." --markdown --out "$report" ${words[@]+"${words[@]}"} >"$work/summary.md" || status=$?
if [ ! -s "$work/summary.md" ]; then
  echo "### petri could not compare the two sides (exit status $status); the job's log says why" >"$work/summary.md"
fi
cat "$work/summary.md" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"
echo "status=$status" >>"${GITHUB_OUTPUT:-/dev/null}"
if [ -e "$report/bench.txt" ]; then
  echo "report=$report" >>"${GITHUB_OUTPUT:-/dev/null}"
  "$petri" report "$report" >/dev/null || echo "::warning::petri could not make its report"
fi
if [[ ${PETRI_COMMENT:-} = true && ${PETRI_PULL_REQUEST:-} =~ ^[0-9]+$ ]]; then
  (comment) || echo "::warning::petri could not comment, as on a fork's pull request; the job's summary has the result"
fi
exit "$status"
