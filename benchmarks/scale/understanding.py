"""Understanding: long sentences, several commands, many intents, quantities and catalogs."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from benchmarks.scale.frame import WORK, call_seconds, case, command_seconds, training_seconds
from benchmarks.scale.text_projects import (
    json_lines,
    sentences,
    shop_names,
    write_once,
    yaml_project,
)
from dunnock import Assistant
from dunnock.language.numbers import NumberReader
from dunnock.language.quantities import DIMENSIONS, QuantityReader

_COMMANDS = (
    "turn on the kitchen light",
    "set a timer for ten minutes",
    "lock the front door",
    "add milk to the shopping list",
    "open the bedroom blinds",
    "what time is it",
)
_QUANTITIES = (
    "set the heating to twenty one degrees",
    "set a timer for an hour and a half",
    "wake me tomorrow at half past seven",
)
_INTENTS = "intents of 10 examples"


def repeated(items: Sequence[str], count: int) -> list[str]:
    return list(islice(cycle(items), count))


def parse_seconds(assistant: Assistant, texts: Sequence[str]) -> float:
    """The median time of a parse, going round the texts."""
    remaining = cycle(texts)
    return call_seconds(lambda: assistant.parse(next(remaining)))


@cache
def home() -> Assistant:
    return Assistant.load("home")


@case("sentences: parse", 20, "words")
def long_sentence(count: int) -> float:
    words = repeated(" ".join(_COMMANDS[2:]).split(), count)
    return parse_seconds(home(), [" ".join(words)])


@case("sentences: rejecting a text that is too long", 100_000, "characters")
def huge_text(count: int) -> float:
    text = "word " * (count // 5)
    logging.disable(logging.WARNING)
    try:
        return call_seconds(lambda: home().respond(text, "huge"))
    finally:
        logging.disable(logging.NOTSET)


@case("sentences: parse several commands", 1, "connectors")
def several_commands(count: int) -> float:
    texts = [" and ".join(repeated(_COMMANDS[n:] + _COMMANDS[:n], count + 1)) for n in range(6)]
    return parse_seconds(home(), texts)


@case("sentences: dunnock parse", 300, "lines")
def parse_command(count: int) -> float:
    return command_seconds("parse", "home", stdin="\n".join(repeated(_COMMANDS, count)))


@case("quantities: read", 3, "quantities in a sentence")
def quantities(count: int) -> float:
    numbers, reader = NumberReader("en"), QuantityReader("en", DIMENSIONS, "Europe/London")
    text = " then ".join(repeated(_QUANTITIES, count))
    return call_seconds(lambda: reader.read(text, numbers.tokens(text), 1.8e9))


def trained(intents: int) -> Path:
    training_seconds(project := yaml_project(intents, 10))
    return project


@case("intents: dunnock train", 50, _INTENTS, trains=True)
def train(count: int) -> float:
    return training_seconds(yaml_project(count, 10))


@case("intents: Assistant.load", 50, _INTENTS, trains=True)
def load(count: int) -> float:
    project = trained(count)
    return call_seconds(lambda: Assistant.load(project))


@case("intents: parse", 50, _INTENTS, trains=True)
def parse_among_intents(count: int) -> float:
    texts = [opening + value for _, opening, value in sentences(count, 2, seed=1)]
    return parse_seconds(Assistant.load(trained(count)), texts)


@case("intents: dunnock parse, one line", 50, _INTENTS, trains=True)
def first_answer(count: int) -> float:
    return command_seconds("parse", trained(count), stdin="hello")


@case("intents: dunnock test, two sentences each", 50, _INTENTS, trains=True)
def score(count: int) -> float:
    return command_seconds("test", trained(count), json_lines(count, 2))


@case("intents: dunnock export", 50, _INTENTS, trains=True)
def export(count: int) -> float:
    return command_seconds("export", trained(count), "-o", WORK / "exported.bundle")


@cache
def mall_with(count: int) -> Assistant:
    mall = Assistant.load("mall")
    mall.set_values("shop", shop_names(count))
    return mall


@case("catalogs: set_values", 1000, "values")
def set_values(count: int) -> float:
    mall, names = mall_with(count), shop_names(count)
    return call_seconds(lambda: mall.set_values("shop", names))


@case("catalogs: load a spreadsheet whose rows share an alias", 1000, "values")
def load_sheet(count: int) -> float:
    rows = ["name,aliases", *(f"{name},the store" for name in shop_names(count))]
    folder = write_once(WORK / f"catalogs-{count}/shop.csv", iter(rows)).parent
    catalogs = Assistant.load("mall").catalogs
    return call_seconds(lambda: catalogs.load(folder))


@case("catalogs: parse an exact name", 1000, "values")
def exact_name(count: int) -> float:
    return parse_seconds(mall_with(count), [f"where is {name}" for name in shop_names(500)])


@case("catalogs: parse a misspelt name", 1000, "values")
def misspelt_name(count: int) -> float:
    texts = [f"where is {name[:3]}{name[4:]}" for name in shop_names(500)]
    return parse_seconds(mall_with(count), texts)
