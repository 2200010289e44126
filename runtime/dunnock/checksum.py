"""The checksum of everything that is verified on the way to an answer."""

# `hashlib.blake2b` is this very function. But importing `hashlib` also loads OpenSSL, which would
# add 4.5 MiB, a tenth, to the memory of a text answer. A test of the imports guards this.
from _blake2 import blake2b


def checksum(content: bytes) -> str:
    """BLAKE2b in hexadecimal, as `b2sum -l 256` prints it."""
    return blake2b(content, digest_size=32).hexdigest()
