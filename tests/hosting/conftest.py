from ..hosted_assistants import can_speak, copy_of, install, installed, make, room, running, says  # noqa: F401
