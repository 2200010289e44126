"""What to tell the owner of a Rasa 2 project.

Rasa 3 loads many files that still say `version: "2.0"`, so a project is refused for the Rasa 2
forms that it uses and not for its version.
"""

from dunnock.project.nodes import Node
from dunnock.project.report import quoted

MIGRATE_DOMAIN = "Migrate a Rasa 2 domain with Rasa 3's `rasa data migrate`."
MIGRATE_CONFIG = (
    "Run Rasa 2's `rasa data convert config`, or replace it with RulePolicy and rules; "
    "then run Rasa 3's `rasa data migrate`."
)
MIGRATE_MARKDOWN = (
    "Convert it with Rasa 2's `rasa data convert nlu -f yaml` or `rasa data convert core -f yaml`; "
    "then run Rasa 3's `rasa data migrate`."
)


def check_version(document: Node) -> None:
    """Warn about a file that is written for another major version of Rasa."""
    version = document["version"].text() or "3"
    major = version.strip("\"' ").partition(".")[0]
    if major != "3":
        message = f"The file has version {quoted(version)}, and is read as Rasa 3."
        suggestion = 'Write `version: "3.1"`.'
        if major in ("1", "2"):
            suggestion = f"{MIGRATE_DOMAIN} {suggestion}"
        document["version"].warn(message, suggestion)
