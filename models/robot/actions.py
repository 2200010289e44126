"""What the robot does. Actions only ask for effects: a base carries them out."""

from threading import Timer

from dunnock import Assistant, Context, Effect, Output, Remind, Say, SetSlot, action
from dunnock.records import Task
from dunnock.spoken import listed

places: list[str] = []
battery: dict[str, int] = {}


def setup(assistant: Assistant) -> None:
    places[:] = [place.value for place in assistant.catalogs.values()["place"]]


@action
def validate_go_form(context: Context) -> list[Output]:
    is_known = context.slots["place"] in (None, *places)
    return [] if is_known else [Say("utter_unknown_place"), SetSlot("place", None)]


@action
def action_go(context: Context) -> list[Output]:
    return [Effect("drive", {"place": context.slots["place"]}), Say("utter_on_my_way")]


@action
def action_stop(context: Context) -> list[Output]:
    return [Effect("stop"), Say("utter_stopped")]


@action
def action_resume(context: Context) -> list[Output]:
    if (trip := context.tasks.get("drive")) and trip.state in ("cancelled", "failed"):
        return [Effect("drive", trip.data), Say("utter_on_my_way", **trip.data)]
    return [Say("utter_nothing_to_resume")]


@action
def action_report_trip(context: Context) -> Output | None:
    trip = context.ended_task  # None if the drive was stopped before its end was reported
    return trip and Say("utter_arrived" if trip.state == "done" else "utter_blocked", **trip.data)


@action
def action_tell_places(context: Context) -> Output:
    return Say("utter_places", places=listed(places, "or"))


@action
def action_note_battery(context: Context) -> None:
    battery["percent"] = round(context.entity("percent"))


@action
def action_tell_battery(context: Context) -> Output:
    return Say("utter_battery" if battery else "utter_battery_unknown", **battery)


def setup_simulation(assistant: Assistant) -> None:
    """A base for `chat` and `listen`. Any trip takes three seconds, and the garage is shut."""

    def end(trip: Task) -> None:
        if any(task is trip for task in assistant.tasks):  # not stopped or replaced
            event = "blocked" if trip.data["place"] == "garage" else "arrived"
            assistant.apply_events([Remind(event, 0)], trip.owner)

    def base(effect: Effect) -> None:
        if effect.name == "drive":
            timer = Timer(3, end, [task for task in assistant.tasks if task.name == "drive"])
            timer.daemon = True
            timer.start()

    battery["percent"] = 80
    assistant.add_effect_handler(base)
