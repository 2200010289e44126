import time

from dunnock import Effect, Remind, SetSlot, action


@action
def action_serve(context):
    yield Effect("serve", {"drink": context.slots["drink"], "table": context.slots["table"]})
    yield SetSlot("is_regular", True)


@action
def action_leave(context):
    return Effect("leave")


@action
def action_fetch(context):
    print("fetching", flush=True)
    time.sleep(context.entity("seconds") or 0)
    return [Effect("return"), "Here you are."]


@action
def action_set_timer(context):
    return Remind("timer_done", context.entity("seconds"))
