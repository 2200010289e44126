"""The checksum of everything that is verified on the way to an answer."""

# This is `hashlib.blake2b`. Importing `hashlib` would load OpenSSL too, at a cost of 4.5 MiB.
from _blake2 import blake2b


def checksum(content: bytes) -> str:
    """BLAKE2b in hexadecimal, as `b2sum -l 256` prints it."""
    return blake2b(content, digest_size=32).hexdigest()
