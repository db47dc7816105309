# How tests/run and .ci/run run their steps. Source this file.

. "$(dirname "${BASH_SOURCE[0]}")/../firmware-example/setup.sh"
cd "$repository"

step() {
    printf '\n=== %s  [%d s]\n' "$*" $SECONDS
    "$@"
}

# beside COMMAND...   starts a command in the background; `join` waits for it and shows its output.
beside() {
    beside_log=$(mktemp)
    "$@" >"$beside_log" 2>&1 </dev/null &
    beside_job=$!
    trap 'pkill -P $beside_job || true; rm -f "$beside_log"' EXIT
}

join() {
    local status=0
    wait "$beside_job" || status=$?
    cat "$beside_log"
    rm "$beside_log"
    trap - EXIT
    return $status
}
