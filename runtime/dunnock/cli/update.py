"""Install or update an assistant, or roll back. One that is running from DIR follows by itself."""

import argparse
import json
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.selftest import add_test_options
from dunnock.cli.streams import tell
from dunnock.device import layout, release
from dunnock.device.account import find_account, serving_account
from dunnock.device.diagnose import checks
from dunnock.device.update import RefusedUpdateError, installed, roll_back, update
from dunnock.errors import DunnockError
from dunnock.profile import load_profile

_TEST_SECONDS = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="where it is installed; new or empty at first")
    add(
        "source",
        metavar="NEW",
        nargs="?",
        help="home, mall, a trained project folder or a bundle; without it, show what is installed",
    )
    add("--rollback", action="store_true", help="go back to the previous release")
    add_test_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.rollback:
        if arguments.source:
            raise DunnockError("Give either an assistant to install or --rollback, not both.")
        print(f"Rolled back to release {roll_back(arguments.folder)}.")
        return DONE
    if not arguments.source:
        return _show(arguments.folder)
    if not arguments.profile and _is_the_services(arguments.folder):
        # An assistant that the service's engines cannot run would keep it from starting again.
        arguments.profile = str(layout.PROFILE)
        arguments.skip += ["time", "memory"]
    # A wrong option is bad usage, and not a failed self-test.
    if arguments.profile:
        load_profile(arguments.profile)
    if arguments.user:
        find_account(arguments.user)
    try:
        number = update(arguments.folder, arguments.source, partial(_self_test, arguments))
    except RefusedUpdateError as error:
        tell(f"{error} Nothing was changed.")
        return FAILED
    print(f"Installed release {number}." if number else "That assistant is installed already.")
    return DONE


def _is_the_services(folder: Path) -> bool:
    return folder.resolve() == layout.ASSISTANT.resolve() and layout.PROFILE.exists()


def _show(folder: Path) -> int:
    installation = installed(folder)
    status = DONE
    for role, path in zip(("current", "previous"), installation.candidates(), strict=False):
        if release.is_intact(path):
            manifest = Bundle.open(path / BUNDLE_NAME).manifest
            about = f"model {manifest.fingerprint[:12]}, {manifest.quantization}"
        else:
            about, status = "DAMAGED or changed", FAILED
        print(f"{role:9} release {path.name}: {about}, in {path}")
    return status


def _self_test(arguments: argparse.Namespace, draft: Path) -> None:
    """In a process of its own, since new code may crash, hang or never give its memory back."""
    command = [sys.executable, "-P", "-m", "dunnock", "selftest", str(draft), "--json"]
    command += [f"--profile={arguments.profile}"] if arguments.profile else []
    command += [f"--skip={part}" for part in arguments.skip]
    if user := arguments.user or serving_account(arguments.folder):
        command.append(f"--user={user}")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        with suppress(OSError):  # short of memory, the kernel must not end the running assistant
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
        try:
            output, _ = process.communicate(timeout=_TEST_SECONDS)
        except subprocess.TimeoutExpired:
            raise RefusedUpdateError(f"The self-test took over {_TEST_SECONDS} s.") from None
        finally:
            process.kill()
    try:
        found = [checks.Check(**fields) for fields in json.loads(output.splitlines()[-1])["checks"]]
    except (LookupError, TypeError, ValueError):
        raise RefusedUpdateError(
            f"The self-test ended with status {process.returncode} and no result."
        ) from None
    for check in found:
        tell(check.with_details().replace(str(draft.resolve()), arguments.source))
    if process.returncode:
        raise RefusedUpdateError("The self-test failed.")
    is_skipped = any(c.name == "actions" and c.status == checks.SKIPPED for c in found)
    if is_skipped and "actions" not in arguments.skip:
        raise RefusedUpdateError(
            "The code of its custom actions is missing. If a server runs them, give --skip actions."
        )
