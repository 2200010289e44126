from dunnock import Confirm, Effect, action


def errand(name):
    return action(f"action_{name}")(lambda context: Effect(name, {"room": context.slots["room"]}))


drive, fetch, water, inspect = map(errand, ("drive", "fetch", "water", "inspect"))


@action
def action_clean(context):
    room = context.slots["room"]
    return Confirm(f"Shall I clean room {room}?", [Effect("clean", {"room": room}), "Scrubbing."])


@action
def action_resume(context):
    trip = context.tasks.get("drive")
    return Effect("drive", trip.data) if trip else "There is nothing to go on with."


@action
def action_call(context):
    return [Effect("call"), "I'm calling for help."]
