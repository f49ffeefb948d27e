#!/bin/sh
# A one-node Slurm cluster in the folder $1. Run it in a network namespace of its own.
set -e
D=$1 H=$(hostname -s)
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # without a second address, Slurm cannot resolve the first
mkdir "$D/state" "$D/spool"
cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$H(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$D/munge.sock,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool
SlurmctldPidFile=$D/controller.pid
SlurmdPidFile=$D/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
KillWait=3
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$H NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES State=UP
END
mungekey -c -k "$D/munge.key"
munged -F --force --key-file="$D/munge.key" --socket="$D/munge.sock" \
  --pid-file="$D/munge.pid" --seed-file="$D/munge.seed" &
while [ ! -S "$D/munge.sock" ]; do sleep 0.1; done
slurmctld -D &
slurmd -D &
echo $$ > "$D/ready"
wait
