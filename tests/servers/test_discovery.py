"""Zeroconf, inside a network namespace, so that nothing is announced to a real network."""

import json
import subprocess
import sys

import pytest

NETWORK = "ip link set lo up multicast on && ip address add 10.9.8.7/24 dev lo"
BROWSE = """
import json, subprocess, sys, time
from zeroconf import ServiceBrowser, Zeroconf

KIND, changes = "_wyoming._tcp.local.", []

def change(number, seconds):
    deadline = time.monotonic() + seconds
    while len(changes) <= number and time.monotonic() < deadline:
        time.sleep(0.05)
    return changes[number] if len(changes) > number else (None, None)

def note(name, state_change, **_):
    if state_change.name != "Updated":
        changes.append((name, state_change.name))

zeroconf = Zeroconf(["10.9.8.7"])
ServiceBrowser(zeroconf, KIND, [note])
serve = "-m dunnock serve mall --no-state --wyoming-allow 10.9.8.0/24 --wyoming-host".split()
with subprocess.Popen([sys.executable, *serve, sys.argv[1]], stderr=subprocess.PIPE) as server:
    next(line for line in server.stderr if line.startswith(b"Ready"))
    name, _ = change(0, float(sys.argv[2]))
    info = name and zeroconf.get_service_info(KIND, name, 30_000)
    server.terminate()
print(json.dumps(info and [info.parsed_addresses(), info.port, change(1, 30)[1]]))
"""
ANNOUNCED = [["10.9.8.7"], 10300, "Removed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "patience", "found"),
    [("0.0.0.0", 30, ANNOUNCED), ("10.9.8.7", 30, ANNOUNCED), ("127.0.0.1", 3, None)],
)
def test_only_a_service_beyond_loopback_is_announced(
    require_program, unavailable, host, patience, found
):
    require_program("ip")
    isolated = [require_program("unshare"), "--map-root-user", "--net", "sh", "-c"]
    if subprocess.run([*isolated, NETWORK], capture_output=True).returncode:
        unavailable("needs a network namespace")
    browse = [sys.executable, "-c", BROWSE, host, str(patience)]
    command = [*isolated, f'{NETWORK} && exec "$@"', "sh", *browse]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert finished.returncode == 0, finished.stderr
    assert json.loads(finished.stdout) == found
