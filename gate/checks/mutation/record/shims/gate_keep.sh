# `go test -exec` calls this in place of a package's test program. It keeps the program, and a script that starts it
# as `go test` would have.
set -e
kept=$(mktemp -d "$GATE_MUTATION/programs/XXXXXX")
cp "$1" "$kept/program"
shift
ln -s "$PWD" "$kept/folder"
{
  export -p
  printf 'cd %q\n' "$PWD"
  printf '%q ' exec "$kept/program"
  for argument; do
    # These name files in a folder that `go test` is about to remove, or mark the output for a reader of JSON.
    [[ $argument =~ ^-test\.(coverprofile|gocoverdir|v=test2json) ]] || printf '%q ' "$argument"
  done
  echo '"$@"'
} > "$kept/start"
