# shellcheck shell=bash
# What the system tests share. Each works in a folder of its own, and sees no GPU.
set -euo pipefail
source_dir=$WARPWATCH_TEST_SOURCE
warpwatch=$WARPWATCH_TEST_BUILD/warpwatch
worker=$WARPWATCH_TEST_BUILD/warpwatch-worker
work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"
export PATH=$PATH:/usr/sbin XDG_STATE_HOME=$work/state XDG_CACHE_HOME=$work/cache CUDA_VISIBLE_DEVICES='' LC_ALL=C.UTF-8

skip() {
    echo "skipped: needs $*"
    exit 77
}

need() {
    for program; do command -v "$program" >/dev/null || skip "$program"; done
}

fail() {
    echo "FAILED: $*"
    tail -n 30 ./*.log 2>/dev/null
    exit 1
}

# expect STATUS PATTERN COMMAND...
expect() {
    local wanted=$1 pattern=$2 status=0 output
    shift 2
    output=$("$@" 2>&1 </dev/null) || status=$?
    if [ "$status" != "$wanted" ] || ! grep -qE -- "$pattern" <<<"$output"; then
        fail "$* gave status $status and should give $wanted and /$pattern/:"$'\n'"$output"
    fi
    echo "ok: $*"
}

eventually() {
    for _ in $(seq 300); do
        if "$@" >/dev/null 2>&1; then return 0; fi
        sleep 0.1
    done
    fail "never true: $*"
}

# The far end's processes carry this mark in their environment.
mark=WARPWATCH_TEST_FAR=$work
far_processes() { grep -lzxF "$mark" /proc/[0-9]*/environ 2>/dev/null | sed 's/environ$/comm/' | xargs -r cat; }
far_end_is_running() { [ "$(far_processes | grep -c warpwatch-child)" -ge 2 ]; }
far_end_is_gone() { [ -z "$(far_processes || true)" ]; }

# What every hop must carry. $1 is its command, and $2 a command that counts the connections made so far.
check_hop() {
    local via=(--via "$1 env $mark CUDA_VISIBLE_DEVICES= XDG_CACHE_HOME=$work/cache" --worker "$worker") before front
    cp -r "$source_dir/tests/scripts" scripts
    expect 0 'All 25 results match' "$warpwatch" run scripts/input-file.lua "${via[@]}"
    expect 0 'All 30,000 results match' "$warpwatch" run scripts/handout.lua "${via[@]}"
    before=$($2)
    expect 1 '^none,.*,ok,' "$warpwatch" sweep scripts/faults.lua fault --csv --timeout 1 "${via[@]}"
    [ "$($2)" = $((before + 1)) ] || fail "crashes and hangs took more than one connection"
    "$warpwatch" run scripts/faults.lua --set fault=hang --timeout 600 "${via[@]}" 2>/dev/null &
    front=$!
    eventually far_end_is_running
    kill -KILL "$front"
    eventually far_end_is_gone
    echo "ok: a dropped connection leaves no process"
}
