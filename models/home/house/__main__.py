"""Writes the snapshot of house.yml again. An outdated one is harmless: it is not used."""

import json

from . import SNAPSHOT, fingerprint
from .reader import read_house

path = SNAPSHOT.parent.with_name("house.yml")
snapshot = {"fingerprint": fingerprint(path), "house": read_house(path)}
SNAPSHOT.write_text(json.dumps(snapshot) + "\n", encoding="utf-8")
