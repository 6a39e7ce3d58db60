# What gate-trials and history-trials share. It leaves them in a copy of trial-subject, at the tag "start".
set -euo pipefail
[[ ${1:-} =~ ^[0-9]+$ ]] || { sed -n '2s/^# //p' "$0" >&2; exit 2; }
cd "$(dirname "$0")/.."
percent=$1 trials=${2:-20} rows=(Weigh Index Sort Total Digest)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
petri=${PETRI:-$stage/petri}
[ -n "${PETRI:-}" ] || go build -o "$petri" ./cmd/petri
cp -R scripts/trial-subject "$stage/subject"
cd "$stage/subject"

commit() { git add -A && git -c user.name=trial -c user.email=trial@example.com commit -q --allow-empty -m "$1"; }

# pad gives a function that no benchmark calls so many lines, which moves the code after it.
pad() {
  {
    git show start:pad.go | sed '/return x/,$d'
    for step in $(seq "$1"); do printf '\tx = x*%d ^ x>>%d\n' $((2 * step + 1)) "$step"; done
    printf '\treturn x\n}\n'
  } >pad.go
}

slow() { git show start:size.go | sed -E "s/(items$1 +=) 1000/\1 $((1000 + 10 * percent))/" >size.go; }

# timed keeps a command's table and its time, and shows both.
timed() {
  local start=$SECONDS status=0
  "$@" >"$stage/table" 2>"$stage/log" || status=$?
  [[ $status = [03] ]] || { cat "$stage/log" >&2; exit 1; }
  echo $((SECONDS - start)) >>"$stage/seconds"
  echo "trial $trial, $row: $((SECONDS - start)) s; $(tail -n 1 "$stage/table")" >&2
}

median() { sort -n "$stage/seconds" | sed -n "$(((trials + 1) / 2))p"; }

git init -q
commit start
git tag start
