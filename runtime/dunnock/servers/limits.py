"""What a client may ask of the server, and how a request is turned down."""

import ipaddress
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from dunnock.errors import DunnockError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
REQUESTS_PER_SECOND = 5_000
MAX_JSON_BYTES = 64 * 2**10
MAX_UPLOAD_BYTES = 6 * 2**20
"""Room for half a minute of 16-bit stereo at 48 kHz."""
MAX_JSON_DEPTH = 32
MAX_NAME_CHARACTERS = 256
RECEIVE_SECONDS = 30.0
_MAX_ADDRESSES = 4096


class RequestError(DunnockError):
    """A request that will not be carried out. Wyoming reports the status by its name."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


def checked_name(value: object, field: str) -> str:
    """The name of a sender or a channel. Some clients send a number."""
    if type(value) not in (str, int) or len(name := str(value)) > MAX_NAME_CHARACTERS:
        raise RequestError(f"'{field}' must be text of at most {MAX_NAME_CHARACTERS} characters.")
    return name


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Places:
    """A limit on concurrency that refuses callers instead of making them wait."""

    def __init__(self, most: int, what: str) -> None:
        self._most = most
        self._what = what
        self._taken = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._taken >= self._most:
            message = f"The limit is {self._most} {self._what} at once. Try again shortly."
            raise RequestError(message, HTTPStatus.TOO_MANY_REQUESTS)
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1


class RateLimit:
    """A token bucket for each address, which holds one second's worth of tokens."""

    def __init__(
        self, per_second: int, what: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._rate = per_second
        self._what = what
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, address: str, cost: int = 1) -> None:
        """Raises RequestError if the address has nothing left, even at no `cost`."""
        now = self._clock()
        left, then = self._buckets.get(address) or (self._rate, now)
        left = min(left + (now - then) * self._rate, self._rate)
        if left < 1:
            message = f"The limit is {self._rate} {self._what} a second from one address."
            raise RequestError(message, HTTPStatus.TOO_MANY_REQUESTS)
        self._buckets[address] = left - cost, now
        self._buckets.move_to_end(address)
        if len(self._buckets) > _MAX_ADDRESSES:
            self._buckets.popitem(last=False)
