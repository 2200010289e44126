"""The Debian system that a pack is for, described without running anything on it."""

from dataclasses import dataclass

from dunnock.profile import Profile

_MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "armhf": "armv7l"}
_PYTHONS = {"bookworm": "3.11.2", "trixie": "3.13.5"}
_GLIBC_MINORS = {"bookworm": 36, "trixie": 41}
# These have no wheel for 32-bit ARM. Each is given with Bookworm's package and its version.
_FROM_DEBIAN = {
    "cffi": ("python3-cffi", "1.15.1"),
    "numpy": ("python3-numpy", "1.24.2"),
    "pyyaml": ("python3-yaml", "6.0"),
    "regex": ("python3-regex", "2022.10.31"),
}


@dataclass(frozen=True, slots=True)
class Target:
    """An architecture and a release, as a profile names them."""

    architecture: str
    release: str

    @classmethod
    def of(cls, profile: Profile) -> "Target":
        return cls(profile.architecture, profile.debian_release)

    def __str__(self) -> str:
        return f"{self.release} on {self.architecture}"

    @property
    def python(self) -> str:
        return _PYTHONS[self.release].rpartition(".")[0]

    @property
    def platform_tags(self) -> list[str]:
        """The platforms of the wheels that run there, best first."""
        machine = _MACHINES[self.architecture]
        minors = range(_GLIBC_MINORS[self.release], 4, -1)
        families = [*(f"manylinux_2_{minor}" for minor in minors), "manylinux2014", "linux"]
        return [f"{family}_{machine}" for family in families]

    @property
    def markers(self) -> dict[str, str]:
        """What a requirement's marker should see. The kernel may well report another machine."""
        return {
            "implementation_name": "cpython",
            "implementation_version": _PYTHONS[self.release],
            "os_name": "posix",
            "platform_machine": _MACHINES[self.architecture],
            "platform_python_implementation": "CPython",
            "platform_system": "Linux",
            "python_full_version": _PYTHONS[self.release],
            "python_version": self.python,
            "sys_platform": "linux",
        }

    @property
    def system_distributions(self) -> dict[str, str]:
        """The Python distributions that come from Debian and not from wheels, with versions."""
        if self.architecture != "armhf":
            return {}
        return {name: version for name, (_, version) in _FROM_DEBIAN.items()}

    def debian_packages(self, *, voice: bool = True) -> list[str]:
        """What must be installed beside the wheels."""
        packages = ["python3", "libatomic1", "libstdc++6"]
        packages += [_FROM_DEBIAN[name][0] for name in self.system_distributions]
        if voice:
            # The self-test speaks with espeak-ng even where replies use Piper.
            packages += ["espeak-ng", "libportaudio2", "libsndfile1", "libspeexdsp1"]
        return packages
