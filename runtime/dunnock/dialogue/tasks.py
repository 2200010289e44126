"""Effects that take time, such as a drive. They belong to the robot, and outlive an update."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dunnock.records import Effect, Task, TaskState


class Tasks:
    """The latest task of each name. Safe to share among threads."""

    def __init__(self) -> None:
        self.latest: dict[str, Task] = {}
        """Replaced at each change, so that it can be read without the lock."""
        self.is_moving = False
        self._is_moved_by_caller = False
        self._lock = threading.RLock()

    def running(self) -> list[Task]:
        """The tasks that have started and not ended."""
        return [task for task in self.latest.values() if task.is_running]

    def set_moving(self, is_moving: bool) -> None:
        """Say whether the robot moves for a cause of its own, apart from any task."""
        with self._lock:
            self._is_moved_by_caller = is_moving
            self._update()

    @contextmanager
    def starting(self, effect: Effect, owner: str, intent: str) -> Iterator[None]:
        """Count a task as running from before the handlers get it, since one of them may block.

        It replaces the running task of its name. If it is refused, that one goes on.
        """
        task = Task(effect.name, effect.data, owner, intent)
        with self._lock:
            earlier = self.latest.get(task.name)
            self._update(task)
        try:
            yield
        except BaseException:
            with self._lock:
                if self.latest[task.name] is task:
                    goes_on = earlier if earlier and earlier.is_running else None
                    self._update(goes_on or replace(task, state=TaskState.FAILED))
            raise

    def end(self, name: str, state: TaskState) -> Task | None:
        """End the task of this name, and give it. None if it is not running."""
        with self._lock:
            if not ((task := self.latest.get(name)) and task.is_running):
                return None
            self._update(ended := replace(task, state=state))
            return ended

    def cancel_all(self) -> None:
        """The robot has been told to stop."""
        for name in self.latest:
            self.end(name, TaskState.CANCELLED)

    def _update(self, task: Task | None = None) -> None:
        if task:
            self.latest = {**self.latest, task.name: task}
        self.is_moving = self._is_moved_by_caller or any(self.running())
