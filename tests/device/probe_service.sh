#!/bin/bash
# Runs inside the virtual machine of test_real_install.py, and prints what it finds.

fact() { echo "fact $1=$2"; }
whether() { if "${@:2}" >/dev/null; then fact "$1" yes; else fact "$1" no; fi; }
property() { systemctl show --value --property "$1" dunnock; }
stored() { grep -rq bananas /var/lib/dunnock/state; }
trap 'journalctl --no-pager --unit dunnock; sleep 1' EXIT

systemctl start dunnock || exit
pid=$(property MainPID)
fact ready "$(property ActiveState), restarts: $(property NRestarts)"
fact user "$(stat --format %U "/proc/$pid")"
fact memory_max "$(cat /sys/fs/cgroup/system.slice/dunnock.service/memory.max)"
# As root, so that only the mounts can refuse.
writable=()
for folder in /etc/dunnock /home /opt/dunnock /tmp /usr /var/lib/dunnock/{assistant,state}; do
    nsenter --target "$pid" --mount test -w "$folder" && writable+=("$folder")
done
fact writable "${writable[*]}"

espeak-ng -v en-us -w /run/command.wav "add bananas to my shopping list"
arecord --quiet -D plughw:0,0 -f S16_LE -r 22050 -t raw /run/reply.raw &
for _ in 1 2 3; do
    aplay --quiet -D plughw:0,0 /run/command.wav
    sleep 20
    stored && break
done
kill $!
whether stored stored
whether spoke test "$(tr -d '\0' </run/reply.raw | wc -c)" -gt 10000
whether speech_in_journal journalctl --quiet --unit dunnock --grep bananas

dunnock doctor | tee /run/doctor
whether busy_microphone_explained grep "systemctl stop dunnock" /run/doctor

kill -STOP "$pid"
for _ in {1..30}; do
    (($(property NRestarts))) && break
    sleep 3
done
fact after_hang "restarts: $(property NRestarts)"

bash "/media/my pack/install.sh" --skip speech --skip stories
fact after_reinstall "$(property ActiveState)"
whether still_stored stored
