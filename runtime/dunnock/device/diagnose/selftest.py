"""The on-device test suite. It calls no effect handler, and keeps no state."""

import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.device import release
from dunnock.device.board import peak_memory_mib
from dunnock.device.checksum_lists import differences
from dunnock.device.diagnose.checks import SKIPPED, Check, Skipped, attempt, verdict
from dunnock.device.diagnose.engines import EngineProbes, example_sentences
from dunnock.device.diagnose.rehearsing import rehearse
from dunnock.device.diagnose.seal import Seal
from dunnock.errors import DunnockError
from dunnock.evaluation.references import check_references, reference_sentences
from dunnock.hosting.locating import locate
from dunnock.profile import Profile
from dunnock.schema.labelled import LabelledData

_TIMED_TURNS = 100
_REHEARSAL_HINT = "Leave that out of `setup` when `assistant.is_rehearsal` is true."


def self_test(
    name_or_path: str, profile: Profile | None, skip: Collection[str], writable: Collection[Path]
) -> Iterator[Check]:
    """Each check as soon as it is made. A profile brings budgets, and requires its engines.

    This seals the process for good, apart from the files in `writable`, so give it its own.
    """
    for name, part, step in _SelfTest(*locate(name_or_path), profile, Seal(writable)).steps():
        if part in skip:
            yield Check(name, SKIPPED, f"Left out by --skip {part}.")
        else:
            yield attempt(name, step)


class _SelfTest:
    """The checks, each of which may use what an earlier one opened."""

    def __init__(
        self, path: Path, folder: Path | None, profile: Profile | None, seal: Seal
    ) -> None:
        self._path, self._folder, self._profile, self._seal = path, folder, profile, seal
        self._bundle: Bundle | None = None
        self._assistant: Assistant | None = None
        self._start_seconds = 0.0
        self._turn_ms: list[float] = []
        self._engines = EngineProbes(self._loaded, profile)

    def steps(self) -> list[tuple[str, str, Callable[[], Check]]]:
        """Each check's name, the part by which it can be skipped, and the check."""
        return [
            ("checksums", "", self._checksums),
            ("load", "", self._load),
            ("actions", "actions", self._actions),
            ("references", "", self._references),
            ("stories", "stories", self._stories),
            ("rehearsal", "actions", self._rehearsal),
            ("turns", "", self._turns),
            ("synthesis", "speech", self._engines.synthesis),
            ("round trip", "speech", self._engines.round_trip),
            ("wake word", "speech", self._engines.wake_word),
            ("start time", "time", self._start_time),
            ("turn time", "time", self._turn_time),
            ("speech time", "time", self._speech_time),
            ("memory", "memory", self._memory),
        ]

    def _checksums(self) -> Check:
        started = time.perf_counter()
        bundle = Bundle.open(self._path)
        self._start_seconds = time.perf_counter() - started
        message = f"The bundle's {len(bundle.manifest.checksums)} parts"
        if self._folder and (recorded := release.recorded_checksums(self._folder)) is not None:
            if faults := differences(recorded, release.checksums_of(self._folder)):
                return verdict(False, f"The files differ from {release.CHECKSUMS_NAME}.", faults)
            message += f" and the folder's {len(recorded)} files"
        self._bundle = bundle
        return verdict(True, f"{message} are intact.")

    def _verified(self) -> Bundle:
        if self._bundle is None:
            raise Skipped("The files are not intact.")
        return self._bundle

    def _load(self) -> Check:
        bundle, started = self._verified(), time.perf_counter()
        try:
            assistant = Assistant(bundle, self._folder, rehearsal=True)
        except DunnockError as error:
            return verdict(False, str(error), [_REHEARSAL_HINT] if self._seal.refused else [])
        assistant.respond("hello")
        self._start_seconds += time.perf_counter() - started
        self._assistant = assistant
        notes = [f"Its code was not allowed to {what}." for what in self._seal.refused]
        parts = "bundle, the catalogs and the code load" if self._folder else "bundle loads"
        return verdict(True, f"The {parts}.", notes)

    def _loaded(self) -> Assistant:
        if self._assistant is None:
            raise Skipped("The assistant did not load.")
        return self._assistant

    def _actions(self) -> Check:
        assistant = self._loaded()
        if not (missing := assistant.missing_actions()):
            return verdict(True, "No custom action lacks its function.")
        message = f"These actions have no function: {', '.join(missing)}."
        if not assistant.has_own_actions:
            raise Skipped(f"{message} The assistant has no code, so a server must run them.")
        return verdict(False, f"{message} If they run elsewhere, give --skip actions.")

    def _references(self) -> Check:
        result = check_references(self._verified())
        if not result.total:
            raise Skipped("The bundle has no network, and so no recorded outputs.")
        message = f"{result.passed} of {result.total} outputs equal those recorded at export."
        return verdict(result.is_ok, message, result.differences)

    @cached_property
    def _tests(self) -> LabelledData:
        from dunnock.project.reader import read_tests

        tests = [self._folder / "tests"] if self._folder else []
        return read_tests([path for path in tests if path.is_dir()], self._loaded().domain)

    def _stories(self) -> Check:
        from dunnock.evaluation.stories import score_stories

        assistant = self._loaded()
        if not (stories := self._tests.stories):
            raise Skipped("The assistant has no test stories.")
        score = score_stories(assistant, stories)
        message = f"{score.passed} of {score.total} test stories pass."
        return verdict(score.passed == score.total, message, [str(f) for f in score.failures])

    def _rehearsal(self) -> Check:
        if not self._loaded().has_own_actions:
            raise Skipped("The assistant has no code.")
        # A second assistant, so that the one whose turns are timed runs no actions.
        seconds = (self._profile or Profile()).action_seconds
        acting = Assistant(
            self._verified(), self._folder, rehearsal="effects", action_seconds=seconds
        )
        return rehearse(acting, self._tests, self._seal)

    def _turns(self) -> Check:
        assistant = self._loaded()
        sentences = reference_sentences(assistant.bundle) or example_sentences(assistant.bundle)
        if not (sentences := sentences[:_TIMED_TURNS]):
            raise Skipped("The bundle has no sentences.")
        for sentence in sentences:
            started = time.perf_counter()
            assistant.respond(sentence)
            self._turn_ms.append((time.perf_counter() - started) * 1000)
            assistant.end_conversation()
        return verdict(True, f"{len(sentences)} sentences each get a turn.")

    def _start_time(self) -> Check:
        self._loaded()
        return self._budget("start_budget_seconds", self._start_seconds, "s to the first answer")

    def _turn_time(self) -> Check:
        if not (times := sorted(self._turn_ms)):
            raise Skipped("No turn was taken.")
        slow = times[int(0.95 * (len(times) - 1))]
        return self._budget("turn_budget_ms", slow, "ms for a text turn, at the 95th percentile")

    def _speech_time(self) -> Check:
        if not (times := sorted(self._engines.hearing_ms)):
            raise Skipped("Nothing was heard.")
        median = times[(len(times) - 1) // 2]
        return self._budget("speech_budget_ms", median, "ms from the end of speech to its text")

    def _memory(self) -> Check:
        self._loaded()
        return self._budget("memory_budget_mib", peak_memory_mib(), "MiB at the peak")

    def _budget(self, key: str, measured: float, meaning: str) -> Check:
        figure = f"{measured:.3g}" if measured < 100 else f"{measured:.0f}"
        if self._profile is None:
            message = f"{figure} {meaning}. Only a profile sets a budget."
            return Check("", SKIPPED, message, measured=round(measured, 4))
        budget = getattr(self._profile, key)
        check = verdict(measured <= budget, f"{figure} {meaning}; {key} is {budget:g}.")
        return replace(check, measured=round(measured, 4))
