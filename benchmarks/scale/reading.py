"""Reading and checking projects."""

import contextlib

from benchmarks.scale.frame import WORK, call_seconds, case, command_seconds
from benchmarks.scale.text_projects import json_lines, shop_names, write_once, yaml_project
from dunnock.errors import ProjectError
from dunnock.project.reader import read_project


@case("reading: YAML examples", 10_000, "examples")
def read_yaml(count: int) -> float:
    project = yaml_project(count // 100, 100)
    return call_seconds(lambda: read_project(project))


@case("reading: JSON Lines", 10_000, "examples")
def read_json_lines(count: int) -> float:
    path = json_lines(count // 100, 100)
    return call_seconds(lambda: read_project(path))


@case("reading: a lookup table", 10_000, "values")
def read_lookup(count: int) -> float:
    head = "nlu:\n- intent: a\n  examples: |\n    - hi\n- lookup: shop\n  examples: |"
    lines = [head, *(f"    - {name}" for name in shop_names(count))]
    path = write_once(WORK / f"lookup-{count}.yml", iter(lines))
    return call_seconds(lambda: read_project(path))


@case("reading: refusing a YAML file of nothing but values", 100_001, "values")
def refuse_values(count: int) -> float:
    path = write_once(WORK / f"values-{count}.yml", iter([f"spare: [{'0,' * count}]"]))

    def refuse() -> None:
        with contextlib.suppress(ProjectError):
            read_project(path)

    return call_seconds(refuse)


@case("intents: dunnock check", 50, "intents of 10 examples")
def check(count: int) -> float:
    return command_seconds("check", yaml_project(count, 10))
