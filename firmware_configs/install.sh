#!/bin/bash
# Installs the pack that holds this file. On the board, run: sudo bash install.sh
# Run it again at any time, or a newer pack's. Timers, lists and edited settings are kept.
set -euo pipefail
umask 022
# A dropped SSH connection must not end it while the service is stopped.
trap '' HUP

fail() {
    echo "$*" >&2
    exit 2
}

[[ " $*" =~ ^(\ --skip[\ =][a-z]+)*\ ?$ ]] || fail "Usage: sudo bash install.sh [--skip PART]..."
((EUID == 0)) || fail "The installer needs root. Run: sudo bash $0"
cd "$(dirname "$(readlink -f "$0")")"
[[ -f SHA256SUMS ]] || fail "$PWD is not a pack. Make one with: dunnock pack"
sha256sum --check --quiet --strict SHA256SUMS >&2 || fail "The pack is damaged. Copy it again."
# Hidden files are what desktops leave on a USB stick.
strays=$(find . -name '.?*' -prune -o -name __pycache__ -prune -o -type f -printf '%P\n' |
    grep -vxF -e SHA256SUMS -f <(cut -c67- SHA256SUMS)) || true
[[ -z $strays ]] || fail "$strays"$'\n'"These are not part of the pack. Copy it to an empty folder."

declare architecture release runtime packages system_site_packages
# shellcheck source=/dev/null
source ./pack.env
# Not uname: a 32-bit Raspberry Pi OS often runs on a 64-bit kernel.
here="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) on $(dpkg --print-architecture)"
[[ $here == "$release on $architecture" ]] ||
    fail "This pack is for $release on $architecture, and this system is $here." \
        "Set architecture and debian_release in the profile, and pack again."

exec 9>/run/dunnock-install.lock
flock --nonblock 9 || fail "Another installation is running."

missing=()
for package in $packages; do
    status=$(dpkg-query --show --showformat=' ${db:Status-Status}:${Architecture}' "$package" 2>&1) || true
    [[ $status =~ \ installed:($architecture|all) ]] || missing+=("$package")
done
if ((${#missing[@]})); then
    echo "Installing ${missing[*]}" >&2
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if [[ -d debs ]]; then
        # For this run alone, apt knows only the pack. The system's sources and lists stay as they are.
        scratch=$(mktemp -d)
        trap 'rm -rf "$scratch"' EXIT
        mkdir -p "$scratch/lists/partial" "$scratch/none"
        ln -s "$PWD/debs" "$scratch/debs"
        echo "deb [trusted=yes] file:$scratch/debs ./" >"$scratch/sources.list"
        apt+=(-o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/none"
            -o "Dir::State::Lists=$scratch/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
            -o APT::Sandbox::User=root)
    fi
    # An interrupted run may have left packages unpacked. If this cannot mend that, apt says why.
    DEBIAN_FRONTEND=noninteractive dpkg --configure --pending >&2 || true
    { "${apt[@]}" update && "${apt[@]}" install --no-install-recommends --no-remove "${missing[@]}"; } >&2 ||
        fail "apt cannot install ${missing[*]}. If the pack's versions do not suit this system," \
            "pack again with --apt-sources and this board's sources."
fi

# Each set of wheels gets an environment of its own, so the running one is never half replaced.
venv=/opt/dunnock/runtimes/$runtime
if [[ ! -f $venv/complete ]]; then
    echo "Installing the wheels in $venv" >&2
    /usr/bin/python3 -I -m venv --clear --without-pip ${system_site_packages:+--system-site-packages} "$venv"
    pip=(wheels/pip-*.whl)
    # The pack has followed the requirements already. pip would go by the kernel's architecture.
    PIP_CONFIG_FILE=/dev/null "$venv/bin/python" -I "${pip[0]}/pip" --isolated install --quiet \
        --no-index --no-deps --no-cache-dir --ignore-installed --root-user-action=ignore wheels/*.whl
    sync --file-system "$venv"
    touch "$venv/complete"
fi
"$venv/bin/python" -I -m dunnock install "$PWD" "$@"
