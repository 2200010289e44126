"""The 32-bit Raspberry Pi OS has Debian's packages under version numbers of its own."""

import re
import subprocess

import pytest

from dunnock.device.pack.debs import gather_debs, make_repository
from dunnock.device.pack.target import Target
from dunnock.device.tools import PackError

PI3 = Target("armhf", "bookworm")
DEBIAN, RASPBIAN = "12.2.0-14+deb12u1", "12.2.0-14+rpi1+deb12u1"


def apt_install(repository, installed, packages):
    """What install.sh's apt would do on a board that has the packages with these control fields."""
    board = repository.with_name("board")
    (board / "lists/partial").mkdir(parents=True, exist_ok=True)
    entries = (f"{entry.strip()}\nStatus: install ok installed\n\n" for entry in installed)
    (board / "status").write_text("".join(entries))
    (board / "sources.list").write_text(f"deb [trusted=yes] file:{repository} ./\n")
    (board / "apt.conf").write_text(
        f'Dir::Etc "{board}"; Dir::State "{board}"; Dir::State::status "{board}/status";'
        f'Dir::Cache "{board}"; APT::Architecture "armhf"; APT::Architectures "armhf";'
        'APT::Sandbox::User "root";'
    )
    settings = {"APT_CONFIG": str(board / "apt.conf"), "PATH": "/usr/bin:/bin"}
    subprocess.run(["apt-get", "-qq", "update"], env=settings, capture_output=True, check=True)
    command = ["apt-get", "--simulate", "install", "--no-install-recommends", "--no-remove"]
    return subprocess.run([*command, *packages], env=settings, capture_output=True, text=True)


def fields(name, version, more=""):
    common = "Architecture: armhf\nMaintainer: nobody\nDescription: none"
    return f"Package: {name}\nVersion: {version}\n{common}\n{more}"


def test_a_damaged_package_is_named(tmp_path, require_program):
    require_program("dpkg-deb")
    (deb := tmp_path / "cut.deb").write_bytes(b"!<arch>")
    with pytest.raises(PackError, match=r"cut\.deb"):
        make_repository(PI3, [deb], tmp_path)


@pytest.mark.parametrize(("target", "installs"), [(PI3, True), (Target("arm64", "trixie"), False)])
def test_only_on_32_bits_a_later_version_will_do(target, installs, tmp_path, require_program):
    require_program("apt-get")
    (tmp_path / "tree/DEBIAN").mkdir(parents=True)
    control = fields("libgfortran5", DEBIAN, f"Depends: gcc-12-base (= {DEBIAN})\n")
    (tmp_path / "tree/DEBIAN/control").write_text(control)
    (tmp_path / "debs").mkdir()
    deb = tmp_path / "debs/libgfortran5.deb"
    subprocess.run(["dpkg-deb", "--build", tmp_path / "tree", deb], check=True)
    make_repository(target, [deb], deb.parent)
    planned = apt_install(deb.parent, [fields("gcc-12-base", RASPBIAN)], ["libgfortran5"])
    assert (planned.returncode == 0) == installs, planned.stdout
    # dpkg goes by the package itself, and not by the index.
    assert (b">=" in subprocess.check_output(["dpkg-deb", "--field", deb, "Depends"])) == installs


@pytest.mark.slow
def test_a_real_pack_installs_beside_raspbians_versions(tmp_path, require_program):
    require_program("mmdebstrap")
    gather_debs(PI3, PI3.debian_packages(), debs := tmp_path / "debs")
    base = apt_install(debs, [], ["python3", "libatomic1", "libstdc++6", "libasound2", "libx11-6"])
    names = re.findall(r"^Inst (\S+)", base.stdout, re.MULTILINE)
    entries = (debs / "Packages").read_text().split("\n\n")
    installed = [
        re.sub(r"(?m)^Version: .*|\(= [^)]*", r"\g<0>+rpt1", entry).replace(DEBIAN, RASPBIAN)
        for entry in entries
        if entry.split()[1] in names
    ]
    missing = [package for package in PI3.debian_packages() if package not in names]
    planned = apt_install(debs, installed, missing)
    assert planned.returncode == 0, planned.stdout + planned.stderr
    added = re.findall(r"^Inst (\S+)", planned.stdout, re.MULTILINE)
    assert "gcc-12-base" in names and "libgfortran5" in added and not set(added) & set(names)
