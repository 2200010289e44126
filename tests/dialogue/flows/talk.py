"""What the tests of this folder share, apart from fixtures."""

GO = '/go{"room": "12"}'


def effects_of(assistant, *messages):
    return [effect for message in messages for effect in assistant.respond(message).effects]
