"""Between the wall clock and real instants, in a zone where clocks may go forward and back."""

from datetime import UTC, date, datetime, timedelta, tzinfo

from dunnock.errors import DunnockError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Zone:
    """A named time zone, or the system's own. Instants are seconds since 1970."""

    def __init__(self, name: str | None) -> None:
        self._zone: tzinfo | None = None
        if name is not None:
            from zoneinfo import ZoneInfo

            try:
                self._zone = ZoneInfo(name)
            except (KeyError, ValueError, OSError):
                raise DunnockError(
                    f"Unknown time zone {name!r}. Use a name such as 'Europe/Berlin'."
                ) from None

    def wall(self, instant: float) -> datetime:
        """What the clock on the wall shows at an instant."""
        if self._zone is not None and 0 <= instant < 2**31:  # quicker, and safe with a 32-bit clock
            return datetime.fromtimestamp(instant, self._zone)
        moment = _EPOCH + timedelta(0, instant)
        try:
            return moment.astimezone(self._zone)
        except OverflowError:
            shift = _into_32_bits(moment.year)
            return (moment + shift).astimezone(self._zone) - shift

    def instant(self, day: date, seconds: int, not_before: float | None = None) -> float:
        """When the wall clock shows `seconds` past a day's midnight.

        A time that the clocks skip comes as much later as they jump. One that they show twice is
        the first, unless that is earlier than `not_before`.
        """
        wall = datetime(day.year, day.month, day.day, tzinfo=self._zone) + timedelta(0, seconds)
        first = _timestamp(wall)
        if not_before is not None and not_before - 7200 < first < not_before:
            return max(first, _timestamp(wall.replace(fold=1)))
        return first

    def write(self, instant: float) -> str:
        """As Duckling writes it: 2027-03-28T07:30:00.000+02:00."""
        return self.wall(instant).isoformat(timespec="milliseconds")


def _timestamp(wall: datetime) -> float:
    try:
        return wall.timestamp()
    except OverflowError:
        shift = _into_32_bits(wall.year)
        return (wall + shift).replace(fold=wall.fold).timestamp() - shift.total_seconds()


def _into_32_bits(year: int) -> timedelta:
    """The way to a year with the same calendar, and so the same clock changes.

    A 32-bit system knows its own zone only from 1902 to 2037. Any 28 years hold every calendar.
    """

    def calendar(year: int) -> tuple[int, int]:
        return date(year, 1, 1).weekday(), date(year, 3, 1).weekday()

    known = range(2037, 2009, -1) if year > 1970 else range(1902, 1930)
    twin = next(other for other in known if calendar(other) == calendar(year))
    return date(twin, 1, 1) - date(year, 1, 1)
