#!/bin/sh
# Drains a node on which accelup finds an error, and resumes it once the error is gone.
# A node that was drained for another reason is left alone. In slurm.conf:
#
#   HealthCheckProgram=/usr/share/accelup/deploy/slurm/health-check.sh
#   HealthCheckInterval=300
#
# Slurm passes no variables, so settings go in /etc/default/accelup:
#   ACCELUP=/opt/accelup/bin/accelup
#   ACCELUP_ARGS='--python /opt/venv --skip cpu-only-wheel'
set -fu
PATH=${PATH:-}:/usr/local/bin:/usr/bin:/bin
PATH=${PATH#:}
export PATH
# shellcheck disable=SC1091
[ ! -r /etc/default/accelup ] || . /etc/default/accelup
node=${SLURMD_NODENAME:-$(hostname -s)}

# Slurm kills the check after 60 seconds.
# shellcheck disable=SC2086  # The arguments are several words.
report=$(timeout -k 2 45 "${ACCELUP:-accelup}" doctor --lang en ${ACCELUP_ARGS:-} 2>&1)
case $? in
  0) fault= ;;
  1) fault=$(printf '%s\n' "$report" | sed -n 's/^\(error\|warning\)\[\([a-z0-9-]*\)\].*/\2/p' | head -n 1) &&
    fault=${fault:-fault} ;;
  124 | 137) fault=timed-out ;;
  *)
    # A check that cannot run is no reason to drain a whole cluster.
    printf 'accelup could not check %s: %s\n' "$node" "$report" >&2
    exit 2
    ;;
esac

reason=$(sinfo --all --noheader --Node --nodes="$node" --format=%E) || exit 2
reason=$(printf '%s\n' "$reason" | head -n 1)
case $reason in
  "accelup: $fault") ;;
  "accelup: "*)
    if [ -n "$fault" ]; then
      scontrol update NodeName="$node" State=DRAIN Reason="accelup: $fault"
    else
      scontrol update NodeName="$node" State=RESUME
    fi
    ;;
  none | "") [ -z "$fault" ] || scontrol update NodeName="$node" State=DRAIN Reason="accelup: $fault" ;;
esac
[ -z "$fault" ]
