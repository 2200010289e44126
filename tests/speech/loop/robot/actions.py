from dunnock import Effect, Remind, SetSlot, action


@action
def action_light_on(context):
    return [Effect("turn_on", {"room": context.slots["room"]}), "Done.", SetSlot("room", None)]


@action
def action_guide(context):
    return [Effect("guide"), "Follow me please, we are going past the shoe shop to the top floor."]


@action
def action_start_timer(context):
    return [Remind("timer_done", 20), "Started."]


@action
def action_stop(context):
    return [Effect("stop")]
