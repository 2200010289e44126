"""Copies a project, leaving out all that needs a server or a download. Runs in Rasa's Python.

without_servers.py PROJECT COPY
"""

import re
import shutil
import sys
from pathlib import Path
from typing import Any

from rasa.shared.core.constants import DEFAULT_ACTION_NAMES
from ruamel.yaml import YAML

NEED_MORE_THAN_RASA = ("Duckling", "Spacy")
yaml = YAML()
yaml.preserve_quotes = True


def main(source: Path, copy: Path) -> None:
    copy.mkdir(parents=True)
    for name in ("config.yml", "domain.yml", "domain", "data"):
        if (source / name).is_dir():
            shutil.copytree(source / name, copy / name, copy_function=shutil.copyfile)
        elif (source / name).exists():
            shutil.copyfile(source / name, copy / name)
    for folder in (path for path in copy.rglob("*") if path.is_dir()):
        folder.chmod(0o755)

    config = yaml.load(copy / "config.yml")
    if pipeline := config.get("pipeline"):
        kept = [step for step in pipeline if not step["name"].startswith(NEED_MORE_THAN_RASA)]
        config["pipeline"] = kept
        yaml.dump(config, copy / "config.yml")

    paths = sorted([*copy.glob("domain.yml"), *copy.glob("domain/**/*.y*ml")])
    domains = {path: yaml.load(path) for path in paths}
    responses = {name for domain in domains.values() for name in domain.get("responses") or ()}
    stand_ins: dict[str, str] = {}
    for path, domain in domains.items():
        stand_ins |= replace_actions(domain, responses)
        yaml.dump(domain, path)
    for path in copy.glob("data/**/*.y*ml"):
        text = re.sub(
            r"(?<=action:)(\s+['\"]?)([\w-]+)",
            lambda match: match[1] + stand_ins.get(match[2], match[2]),
            path.read_text(encoding="utf-8"),
        )
        path.write_text(text, encoding="utf-8")


def replace_actions(domain: Any, responses: set[str]) -> dict[str, str]:
    """Give each custom action a response that stands in for it. Validators simply go."""
    stand_ins = {}
    for entry in domain.pop("actions", None) or ():
        action = entry if isinstance(entry, str) else next(iter(entry))
        if action in DEFAULT_ACTION_NAMES or action.startswith(("utter_", "validate_")):
            continue
        is_question = action.startswith("action_ask_")
        name = stand_ins[action] = "utter_" + action.removeprefix("action_" if is_question else "")
        if name not in responses:
            responses.add(name)
            domain["responses"] = domain.get("responses") or {}
            domain["responses"][name] = [{"text": f"This stands in for {action}."}]
    for slot in (domain.get("slots") or {}).values():
        for mapping in slot.get("mappings") or ():
            mapping.pop("action", None)
    return stand_ins


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
