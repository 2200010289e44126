version: "3.1"

# Sentences to improve the data against. None is in data/.
nlu:
- intent: turn_on
  examples: |
    - could you flip the [lounge](room) light on
    - get the [kettle](device) going
    - I'd love some light in the [kitchen](room)
    - switch on the [dehumidifier](device)
    - [bedroom](room) lamp on, thanks
    - it's really dark in the [hallway](room)
    - turn the [heating](device) back on
    - please power the [fan](device) on
    - let's put the [telly](device) on
    - um lights on in the [study](room)

- intent: turn_off
  examples: |
    - flip the [hall](room) light off
    - we can turn the [heater](device) off now
    - shut the [tv](device) off please
    - no need for the [kitchen](room) light, switch it off
    - turn off the [dehumidifier](device)
    - [office](room) lamp off thanks
    - get those lights off
    - switch everything off
    - put the [fan](device) off
    - extinguish the [porch](room) light

- intent: set_brightness
  examples: |
    - [kitchen](room) at 70 percent
    - have the [bedroom](room) light on fifteen percent
    - [lounge](room) brightness to [half](preset)
    - I'd like the lamp at [full](preset) brightness

- intent: dim
  examples: |
    - the [bedroom](room)'s a bit bright
    - lower the [kitchen](room) light a tad
    - make it less bright in the [hall](room)
    - take the lights down some

- intent: brighten
  examples: |
    - the [office](room) needs to be brighter
    - up the lights a tad
    - it's rather dim in the [lounge](room)
    - give me a bit more brightness

- intent: set_color
  examples: |
    - have the [lounge](room) go [purple](color)
    - I'd like [green](color) in the [bedroom](room)
    - change the [hall](room) to [warm white](color)
    - [red](color) lights please

- intent: activate_scene
  examples: |
    - let's do [movie night](scene)
    - switch on the [dinner](scene) scene
    - [reading](scene) mode please
    - start the [wake up](scene) scene

- intent: set_temperature
  examples: |
    - put the [heat](device) at 22
    - I want it nineteen degrees
    - [thermostat](device) to twenty point five
    - can we go to 23 degrees

- intent: warmer
  examples: |
    - it's perishing in here
    - could you heat the house a bit more
    - I feel cold
    - nudge the [heating](device) up

- intent: cooler
  examples: |
    - it's sweltering in here
    - bring the temperature down a bit
    - I feel too hot
    - a little less warm please

- intent: ask_temperature
  examples: |
    - how warm is the [kitchen](room) right now
    - what's the [heating](device) at
    - what temperature is it set to
    - tell me how cold it is in here

- intent: lock
  examples: |
    - please get the [door](device) locked
    - lock the place up
    - can you bolt the [front door](device)

- intent: unlock
  examples: |
    - would you unlock the [main door](device)
    - let my mum in
    - get the [door](device) unlocked

- intent: open
  examples: |
    - pull the [curtains](device) open
    - could the [blinds](device) go up
    - open the [garage](device) for me
    - lift the [shades](device) in the [bedroom](room)

- intent: close
  examples: |
    - shut the [bedroom](room) [blinds](device)
    - could the [blinds](device) go down
    - get the [garage door](device) closed
    - close up the [curtains](device)

- intent: play
  examples: |
    - can we get some [music](device) going
    - resume playing
    - start the song again

- intent: pause
  examples: |
    - pause the film a sec
    - stop the [music](device) for a moment
    - could you pause

- intent: next_track
  examples: |
    - skip to the next
    - not this song, next one
    - play the following track

- intent: previous_track
  examples: |
    - go back one song
    - play the song before
    - back to the previous one

- intent: set_volume
  examples: |
    - volume at 20 please
    - put the [speaker](device) on thirty percent
    - [mute](preset) the [telly](device)

- intent: louder
  examples: |
    - a little more volume
    - turn the [speaker](device) up a bit
    - the [music](device)'s too soft

- intent: quieter
  examples: |
    - the [tv](device)'s too loud
    - bring the volume down
    - a bit less noise please

- intent: ask_state
  examples: |
    - is the [porch](room) light still on
    - have I shut the [garage door](device)
    - are the [lounge](room) [curtains](device) open
    - is the [kettle](device) on
    - did anybody lock the [front door](device)
    - what lights did I leave on

- intent: same_again
  examples: |
    - and the [hall](room) as well please
    - the [office](room) too
    - same with the [fan](device)

- intent: start_timer
  examples: |
    - give me a ten minute timer
    - timer for the [beans](label) for 12 minutes
    - set a [steak](label) timer for four minutes
    - count down five minutes
    - let me know in an hour

- intent: cancel_timer
  examples: |
    - cancel that [steak](label) timer
    - you can stop the timer
    - delete all timers

- intent: ask_timer
  examples: |
    - how long has the timer got
    - what's left on the [beans](label) timer
    - any timers running

- intent: set_alarm
  examples: |
    - wake me at quarter to seven
    - I'd like an alarm at 8 tomorrow
    - alarm for six please
    - get me out of bed at 7

- intent: cancel_alarm
  examples: |
    - scrap tomorrow's alarm
    - take the alarm off
    - remove the 6 am alarm

- intent: ask_alarm
  examples: |
    - when's the alarm going off
    - have I set an alarm
    - what time's my alarm

- intent: add_to_list
  examples: |
    - put [cucumber](item) on the list
    - we're out of [dish soap](item)
    - add [mustard](item) and [pickles](item) to the shopping list
    - need to get [nappies](item)
    - can you add [brown rice](item) please

- intent: remove_from_list
  examples: |
    - take [cucumber](item) off the list
    - got the [mustard](item), cross it off
    - remove [brown rice](item) from the shopping list

- intent: read_list
  examples: |
    - what have I got on the list
    - read me what we need to buy
    - is [mustard](item) on the shopping list

- intent: clear_list
  examples: |
    - empty my shopping list
    - wipe the whole list

- intent: ask_time
  examples: |
    - what's the time now please
    - do you know the time

- intent: ask_date
  examples: |
    - what day's today
    - tell me today's date please

- intent: stop
  examples: |
    - stop it now
    - never mind then

- intent: affirm
  examples: |
    - yes go ahead please
    - yeah do that

- intent: deny
  examples: |
    - no don't bother
    - nah leave it

- intent: chat/help
  examples: |
    - what sort of things can I ask

- intent: chat/identity
  examples: |
    - are you a machine

- intent: ask_weather
  examples: |
    - what's the weather in Paris

- intent: set_reminder
  examples: |
    - add a reminder for Tuesday

- intent: out_of_scope
  examples: |
    - play something by Mozart
    - open a new tab
    - how do you lock a bike
    - turn right at the lights
    - I bought a new fan yesterday
    - what's the best paint colour
    - set the table
    - is the shop open
