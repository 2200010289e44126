"""A real pack, installed with no network in a Debian of its own, which is then booted."""

import json
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dunnock.device.pack.debs import gather_debs
from dunnock.device.pack.target import Target

pytestmark = pytest.mark.slow

PROFILE = "etc/dunnock/profile.toml"


def inside(root, script):
    """Run a script in the scratch system, which has no network and sees none of our processes."""
    command = ["unshare", "--net", "--ipc", "--pid", "--fork", "--mount-proc", f"--root={root}"]
    return subprocess.run(
        [*command, "/bin/bash", "-ec", script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"},
    )


def succeed(root, script):
    finished = inside(root, script)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def edit_profile(root, **settings):
    text = (root / PROFILE).read_text()
    for key, value in settings.items():
        text = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(value)}", text)
    (root / PROFILE).write_text(text)
    return text


@pytest.fixture(scope="module")
def system(tmp_path_factory, require_program, dunnock):
    """A minimal Debian, without even Python, on which a pack has been installed once."""
    if platform.machine() != "x86_64" or os.geteuid():
        pytest.skip("needs root on x86-64, for a chroot")
    root = tmp_path_factory.mktemp("system") / "root"
    command = ["unshare", "--mount", require_program("mmdebstrap"), "--quiet", "--variant=apt"]
    command += ["--include=alsa-utils,kmod,systemd-sysv,tiny-initramfs-core,udev", "bookworm", root]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    packed = dunnock("pack", "home", "--profile", "desktop", "-o", root / "media/my pack")
    assert packed.returncode == 0, packed.stderr
    succeed(root, "bash '/media/my pack/install.sh'")
    yield root
    shutil.rmtree(root.parent)


def test_the_installed_assistant_answers_a_recording_as_the_services_user(system):
    heard = succeed(
        system,
        "setpriv --reuid dunnock --regid dunnock --clear-groups dunnock listen --json"
        " /var/lib/dunnock/assistant '/media/my pack/assistant/tests/kitchen_light.wav'",
    )
    effect = {"name": "turn_on", "data": {"device": "light", "room": "kitchen"}}
    assert json.loads(heard)["effects"] == [effect]
    assert succeed(system, "systemd-analyze verify --man=no dunnock.service 2>&1") == ""
    assert succeed(system, "systemctl is-enabled dunnock") == "enabled\n"
    assert inside(system, "command -v cc gcc").returncode == 1


def test_a_second_run_keeps_state_settings_and_the_environment(system):
    chat = "dunnock chat /var/lib/dunnock/assistant --state /var/lib/dunnock/state"
    succeed(system, f"echo add milk to my shopping list | {chat}")
    edited = edit_profile(system, memory_limit_mib=777)
    built = (system / "opt/dunnock/venv/complete").stat().st_mtime_ns
    succeed(system, "bash '/media/my pack/install.sh' --skip speech")
    assert "milk" in succeed(system, f"echo what is on my shopping list | {chat}")
    assert (system / PROFILE).read_text() == edited
    assert (system / "opt/dunnock/venv/complete").stat().st_mtime_ns == built
    drop_in = system / "etc/systemd/system/dunnock.service.d/10-profile.conf"
    assert "MemoryMax=777M" in drop_in.read_text()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ("truncate -s 1000 wheels/numpy*", "The pack is damaged"),
        ("touch wheels/numpy-1.0-py3-none-any.whl", "not part of the pack"),
        (
            "sed -i s/amd64/arm64/ pack.env; sed -i /pack.env/d SHA256SUMS;"
            " sha256sum pack.env >>SHA256SUMS",
            "for bookworm on arm64, and this system is bookworm on amd64",
        ),
    ],
)
def test_a_wrong_pack_is_refused(system, harm, message):
    copy = "rm -rf /media/bad; cp -r '/media/my pack' /media/bad; cd /media/bad"
    refused = inside(system, f"{copy}; trap 'rm -rf /media/bad' EXIT; {harm}; bash install.sh")
    assert refused.returncode == 2
    assert message in refused.stderr


def test_the_service_hears_speaks_and_recovers_under_systemd(system, require_program):
    qemu, work = require_program("qemu-system-x86_64"), system.parent
    debs = gather_debs(Target("amd64", "bookworm"), ["linux-image-amd64"], work / "debs")
    kernel = max(debs, key=lambda deb: deb.name.startswith("linux-image") * deb.stat().st_size)
    subprocess.run(["dpkg-deb", "--extract", kernel, work / "kernel"], check=True)
    (modules,) = work.glob("kernel/lib/modules/*")
    (system / "usr/lib/modules").mkdir(exist_ok=True)
    modules.rename(system / "usr/lib/modules" / modules.name)
    # What is played on one device of the loopback card is heard on the other.
    succeed(
        system,
        f"""depmod {modules.name}
        mktirfs -o /initrd -m no -M no {modules.name} \\
            --include-modules=virtio_pci,virtio_blk,crc32c_generic,ext4
        echo snd-aloop >/etc/modules-load.d/loop.conf
        echo options snd-aloop pcm_substreams=1 >/etc/modprobe.d/loop.conf""",
    )
    edit_profile(system, microphone="hw:0,1", speaker="hw:0,1", activation="always")
    edit_profile(system, watchdog_seconds=20, memory_limit_mib=600, start_budget_seconds=100)
    succeed(system, "dunnock install")
    shutil.copy(Path(__file__).with_name("probe_service.sh"), system / "probe")
    (system / "etc/systemd/system/probe.service").write_text(
        "[Unit]\nWants=multi-user.target\nSuccessAction=poweroff-force\n"
        "FailureAction=poweroff-force\n[Service]\nExecStart=/bin/bash /probe\n"
        "StandardOutput=file:/dev/ttyS0\n"
    )
    disk = work / "disk"
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", system, disk, "3G"], check=True)
    # Counting instructions gives the guest the same speed however busy the host is.
    command = [qemu, "-accel", "tcg", "-icount", "1", "-cpu", "Nehalem", "-m", "1024"]
    command += ["-nic", "none", "-display", "none", "-no-reboot", "-serial", f"file:{work}/console"]
    command += ["-drive", f"file={disk},format=raw,if=virtio", "-initrd", system / "initrd"]
    command += ["-kernel", next(work.glob("kernel/boot/vmlinuz-*")), "-append"]
    command += ["root=/dev/vda rw console=ttyS0 quiet panic=1 systemd.unit=probe.service"]
    command[-1] += " systemd.mask=serial-getty@ttyS0.service"
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=1800)

    console = (work / "console").read_text(errors="replace")
    print(console)
    assert dict(re.findall(r"fact (\w+)=(.*)", console)) == {
        "ready": "active, restarts: 0",
        "user": "dunnock",
        "memory_max": str(600 * 2**20),
        "writable": "/tmp /var/lib/dunnock/state",
        "stored": "yes",
        "spoke": "yes",
        "speech_in_journal": "no",
        "busy_microphone_explained": "yes",
        "after_hang": "restarts: 1",
        "after_reinstall": "active",
        "still_stored": "yes",
    }
