"""What the skills need to know about a message."""

from dunnock import Context, Refused, Say

ANSWER_SECONDS = 30


class Objection(Refused):
    """A reason to do nothing, with the reply that gives it."""

    def __init__(self, response: str, **values: object) -> None:
        super().__init__(Say(response, **values))


def named(context: Context, entity: str) -> list[str]:
    """An entity's values in lower case, each once."""
    return list(dict.fromkeys(str(value).lower() for value in context.entities(entity)))
