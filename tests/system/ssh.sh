#!/usr/bin/env bash
# --via through a real OpenSSH server on loopback.
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
need sshd ssh ssh-keygen tmux
[ -x "$worker" ] || skip "a build with CUDA"
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd

for key in host user stranger; do ssh-keygen -q -t ed25519 -N '' -f "$key"; done
ssh-keygen -q -t ed25519 -N 'open sesame' -f locked
cat user.pub locked.pub >authorized
echo 'Welcome to {the lab}' >banner
port=$((20000 + $$ % 10000))
"$(command -v sshd)" -D -E "$work/sshd.log" -f /dev/null -h "$work/host" -o "ListenAddress=127.0.0.1:$port" \
    -o "AuthorizedKeysFile=$work/authorized" -o StrictModes=no -o PasswordAuthentication=no -o PidFile=none \
    -o KbdInteractiveAuthentication=no -o "Banner=$work/banner" \
    -o "ForceCommand=printf 'Message of the day'; eval \"\$SSH_ORIGINAL_COMMAND\"" &
daemons+=($!)
echo "[127.0.0.1]:$port $(cat host.pub)" >known
ssh="ssh -F none -o UserKnownHostsFile=$work/known -o IdentitiesOnly=yes -o IdentityAgent=none -p $port"
eventually grep -q listening sshd.log

connections() { grep -c '^Accepted' sshd.log; }
check_hop "$ssh -i user 127.0.0.1" connections
expect 2 'did not start: .*Permission denied' "$warpwatch" run vector-add --via "$ssh -i stranger 127.0.0.1"
expect 2 'did not start: .*/no/worker' "$warpwatch" run vector-add --via "$ssh -i user 127.0.0.1" --worker /no/worker

pane() { tmux -u -S "$work/tmux" -f /dev/null "$@"; }
shows() { pane capture-pane -p | grep -q "$1"; }
pane new-session -d -x 80 -y 24 "$warpwatch" scripts/handout.lua --via "$ssh -i locked 127.0.0.1" --worker "$worker"
daemons+=("$(pane display-message -p '#{pid}')")
eventually shows passphrase
pane send-keys 'open sesame' Enter
eventually shows 'All 30,000 results match'
echo "ok: the prompt comes before the explorer"
