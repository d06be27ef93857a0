#!/usr/bin/env bash
# --via through a real one-node Slurm, which has a network namespace, a configuration and a key of its own.
if [ "${1:-}" != inside ] && unshare -n true 2>/dev/null; then exec unshare -n "$0" inside; fi
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
[ "${1:-}" = inside ] || skip "root, for a network namespace"
need slurmctld slurmd srun sbatch munged mungekey ip
[ -x "$worker" ] || skip "a build with CUDA"

# With 127.0.0.1 as its only address, a host resolves no names at all.
ip link set lo up
ip address add 127.0.0.2/8 dev lo
chmod 755 "$work"
mkdir spool slurm-state
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/slurm-state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 CPUs=1
PartitionName=lab Nodes=node Default=YES
END
mungekey --create --keyfile munge.key
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
    --seed-file "$work/munge.seed" 2>munge.log &
daemons+=($!)
eventually test -S munge.socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D -N node 2>slurmd.log &
daemons+=($!)
is_idle() { sinfo -h -o %t | grep -qx idle; }
eventually is_idle

allocations() { scontrol -o show job | grep -c JobId; }
check_hop "srun --chdir=/" allocations
eventually is_idle
expect 2 'did not start: .*[Ii]nvalid generic resource' "$warpwatch" run vector-add --via 'srun --gres=gpu:1'

# One job holds the node, so that the next must queue.
holder=$(sbatch --parsable --exclusive -o /dev/null --wrap 'sleep 600')
is_taken() { squeue -h -j "$holder" -o %t | grep -qx R; }
eventually is_taken
"$warpwatch" run scripts/handout.lua --via srun --worker "$worker" >queued.log 2>&1 &
waiting=$!
eventually grep -q 'queued and waiting' queued.log
scancel "$holder"
wait "$waiting" || fail "the queued run failed"
expect 0 'All 30,000 results match' cat queued.log

expect 0 '' sbatch --wait -o batch.log --wrap "'$warpwatch' check scripts/handout.lua"
expect 0 '1 passed, 0 failed' cat batch.log
