version: "3.1"

# Model-written and model-labelled after the training data was frozen. Never train or tune on these.
nlu:
- intent: turn_on
  examples: |
    - would you switch the [bedroom](room) light on for a minute
    - get the [porch](room) light on, someone's coming
    - I could do with the [office](room) light on
    - [hallway](room) lights on
    - can you pop the [kettle](device) on
    - it's awfully dark in the [kitchen](room)
    - erm, the [fan](device), can you turn it on
    - please put the [living room](room) lamp on
    - let's get the [heater](device) on
    - switch the [television](device) on for me
    - turn on the lights in the [study](room) would you
    - I'd like the [coffee machine](device) on now
    - [lounge](room) light on thanks
    - can the [heating](device) go on
    - tern on the [bedroom](room) light
    - turn on the [hall](room) and [kitchen](room) lights please

- intent: turn_off
  examples: |
    - would you switch the [bedroom](room) light off now
    - we can do without the [porch](room) light, turn it off
    - [office](room) light off
    - can you knock the [fan](device) off
    - erm, the [heater](device), can you turn it off
    - please put the [living room](room) lamp out
    - let's get the [tv](device) off
    - switch the [kettle](device) off for me
    - turn off the lights in the [study](room) would you
    - I'd like the [coffee machine](device) off
    - shut off every light
    - can the [heating](device) go off
    - turn the [kitchen](room) light of
    - kill the [hallway](room) light
    - I'm going to sleep, turn the lamp off
    - switch off the [office](room) and [bedroom](room) lights

- intent: set_brightness
  examples: |
    - put the [kitchen](room) lights at 45 percent
    - [bedroom](room) light to five percent
    - could you set the [lounge](room) to 70 percent
    - I want the [hall](room) at [half](preset) brightness
    - brightness thirty
    - make the [office](room) lamp eighty percent
    - take the [living room](room) lights down to 25
    - [porch](room) light on [full](preset) please
    - um, lights to like 55
    - can I get the [bedroom](room) on 12 percent

- intent: dim
  examples: |
    - dim the [hall](room) a little
    - those lights are too bright
    - can you lower the [bedroom](room) light
    - make the [living room](room) a bit darker
    - turn the [kitchen](room) light down some
    - less light in the [office](room)
    - I'd like the lamp a bit dimmer
    - it's rather glaring in here

- intent: brighten
  examples: |
    - brighten the [hall](room) a little
    - those lights are too dim
    - can you turn the [bedroom](room) light up
    - make the [living room](room) a bit brighter
    - I need the [kitchen](room) brighter
    - a little more light in the [office](room) please
    - whack the lights up
    - raise the lamp a bit

- intent: set_color
  examples: |
    - make the [kitchen](room) light [orange](color)
    - I want [purple](color) in the [living room](room)
    - could you change the [bedroom](room) to [pink](color)
    - [hall](room) light [green](color)
    - set the lamp to [warm white](color) please
    - let's make the lights [red](color)
    - switch the [office](room) lights to [blue](color)
    - can we change the light colour

- intent: activate_scene
  examples: |
    - get [movie night](scene) going
    - start the [dinner](scene) scene please
    - I'd like the [bedtime](scene) scene
    - switch to [reading](scene) mode
    - can you activate [movie time](scene)
    - run the [spring](scene) scene
    - set things up for [movie night](scene)
    - [cinema](scene) mode on

- intent: set_temperature
  examples: |
    - set the [heating](device) to twenty two
    - can you make it 20 degrees
    - [thermostat](device) to 17
    - I'd like nineteen and a half degrees
    - put the temperature up to 24
    - change the [heat](device) to 21 please
    - let's set the house to eighteen degrees
    - um, 23 degrees on the [heating](device)
    - could the [thermostat](device) go to twenty
    - turn the temperature down to 16

- intent: warmer
  examples: |
    - it's a bit nippy
    - could you put the [heating](device) up
    - I'm so cold
    - make it a couple of degrees warmer
    - warm the house up please
    - it's freezing, turn the [heat](device) up
    - can we have it warmer
    - increase the [thermostat](device) a little

- intent: cooler
  examples: |
    - it's a bit too hot
    - could you put the [heating](device) down
    - I'm so warm
    - make it a couple of degrees cooler
    - cool the house a little please
    - it's boiling, turn the [heat](device) down
    - can we have it colder
    - lower the [thermostat](device) a little

- intent: ask_temperature
  examples: |
    - what temperature is it in here
    - how warm is the house at the moment
    - what's the [thermostat](device) showing
    - tell me what temperature the [heating](device)'s on
    - how many degrees is the [bedroom](room)
    - is it cold in the house

- intent: lock
  examples: |
    - could you lock the [door](device) now
    - lock up the house please
    - I'm off out, lock the [front door](device)
    - get that [door](device) locked
    - please secure the [front door](device)
    - will you lock up
    - [front door](device) locked please
    - um can you lock the [main door](device)

- intent: unlock
  examples: |
    - could you unlock the [door](device) now
    - unlock the [front door](device), it's me
    - my dad's outside, let him in
    - get that [door](device) unlocked
    - please unbolt the [front door](device)
    - will you unlock the [door](device) for the kids
    - I need you to unlock the [front door](device)
    - um can you unlock the [main door](device)

- intent: open
  examples: |
    - open the [living room](room) [blinds](device) please
    - could you raise the [shades](device)
    - get the [curtains](device) open in the [bedroom](room)
    - open up the [garage door](device)
    - [blinds](device) up in the [lounge](room)
    - I'd like the [blinds](device) open now
    - can you open the [door](device)
    - let's have the [curtains](device) open
    - open the [bedroom](room) [blinds](device) to 50 percent

- intent: close
  examples: |
    - close the [living room](room) [blinds](device) please
    - could you lower the [shades](device)
    - get the [curtains](device) shut in the [bedroom](room)
    - shut the [garage door](device) for me
    - [blinds](device) down in the [lounge](room)
    - I'd like the [blinds](device) closed now
    - can you close the [garage](device)
    - let's have the [curtains](device) closed
    - draw the [bedroom](room) [curtains](device)

- intent: play
  examples: |
    - can you play some [music](device)
    - start the [music](device) up again
    - resume the song please
    - let's have a bit of [music](device)
    - unpause please
    - get the [speaker](device) playing

- intent: pause
  examples: |
    - pause the [music](device) for a second
    - can you stop the song
    - pause the [telly](device) please
    - hold on, pause it
    - I want the [music](device) paused
    - stop the [music](device) now

- intent: next_track
  examples: |
    - skip this track please
    - play the next song
    - can we move to the next track
    - next tune please
    - ugh, skip it

- intent: previous_track
  examples: |
    - go back to the previous song
    - play the track before this
    - back a song please
    - can I hear the last one again

- intent: set_volume
  examples: |
    - set the volume at 35
    - put the [tv](device) volume on twenty
    - volume to 60 percent please
    - [mute](preset) the [television](device)
    - can you set the [music](device) to [half](preset) volume

- intent: louder
  examples: |
    - turn the [music](device) up a bit
    - can we have it a little louder
    - I can't hear the [speaker](device)
    - raise the [tv](device) volume
    - bit more volume please

- intent: quieter
  examples: |
    - turn the [music](device) down a touch
    - can we have it a little quieter
    - the [speaker](device) is far too loud
    - lower the [tv](device) volume
    - bit less volume please

- intent: ask_state
  examples: |
    - is the [office](room) light off
    - did I leave the [kettle](device) on
    - are the [living room](room) [blinds](device) closed
    - is the [front door](device) still unlocked
    - have we locked the [door](device)
    - which lights have been left on
    - is the [garage door](device) closed
    - can you check whether the [heater](device) is on
    - is the [tv](device) switched on
    - how bright is the [hall](room) light
    - is the [bedroom](room) [fan](device) off
    - did the kids leave any lights on

- intent: ask_playing
  examples: |
    - what's this song called
    - what volume is the [speaker](device) on
    - what's playing right now

- intent: same_again
  examples: |
    - and the [office](room) as well
    - the [kitchen](room) too please
    - do the same in the [lounge](room)
    - oh and the [porch](room)
    - also the [fan](device)

- intent: start_timer
  examples: |
    - set a timer for seventeen minutes
    - can I get a 25 minute timer
    - start a [pasta](label) timer for nine minutes
    - timer, forty five seconds
    - put a timer on for the [carrots](label) for 8 minutes
    - count down two minutes for me
    - let me know in twenty minutes
    - I need a timer for an hour and fifteen minutes
    - um, set a timer
    - [tea](label) timer for four minutes please
    - would you start a timer for 6 minutes
    - time half an hour

- intent: cancel_timer
  examples: |
    - cancel the timer please
    - stop my [pasta](label) timer
    - you can get rid of that timer
    - delete the 25 minute timer
    - cancel every timer
    - turn off the [tea](label) timer
    - I'm finished with the timer

- intent: ask_timer
  examples: |
    - how long have I got left on the timer
    - how much longer on the [pasta](label)
    - is my timer still going
    - what timers are on
    - how long until the timer goes off
    - time left on the [tea](label) timer

- intent: set_alarm
  examples: |
    - set an alarm for half past five
    - wake me up at 6:40
    - I need an alarm for seven tomorrow morning
    - alarm for 8 am please
    - can you get me up at quarter to six
    - put an alarm on for 9 tonight
    - set a [bin](label) alarm for 7 pm
    - could you set me an alarm
    - wake me tomorrow at ten

- intent: cancel_alarm
  examples: |
    - cancel my 6:40 alarm
    - switch off tomorrow's alarm
    - please delete the alarm
    - get rid of all my alarms
    - can you remove the seven am alarm
    - turn that alarm off

- intent: ask_alarm
  examples: |
    - what time's the alarm set for
    - have I got an alarm on
    - tell me which alarms are set
    - when is the next alarm
    - did I set my alarm for tomorrow

- intent: add_to_list
  examples: |
    - add [oranges](item) to my shopping list
    - put [coffee filters](item) on the list
    - we're out of [butter](item)
    - can you add [turnips](item) and [celery](item)
    - we need some more [milk](item)
    - stick [fabric softener](item) on the shopping list
    - I need to get [bread](item)
    - add [crumpets](item) to the list please
    - we've run out of [kitchen towels](item)
    - remind me to buy [eggs](item)
    - um, put [rhubarb](item) on the grocery list
    - could you add [dark chocolate](item) to the shopping

- intent: remove_from_list
  examples: |
    - take [oranges](item) off my list
    - remove [coffee filters](item) from the shopping list
    - cross off the [turnips](item)
    - I've got the [milk](item), take it off the list
    - delete [crumpets](item) from the list
    - can you take [bread](item) off the shopping list

- intent: read_list
  examples: |
    - what's on the shopping list today
    - read my list out
    - what do we have to buy
    - is [butter](item) on the shopping list
    - can you tell me what's on my list
    - what's still on the grocery list

- intent: clear_list
  examples: |
    - clear my shopping list
    - wipe everything off the list
    - please empty the grocery list

- intent: ask_time
  examples: |
    - what time is it now please
    - have you got the right time
    - could you tell me the time
    - um what time's it now

- intent: ask_date
  examples: |
    - what's the date please
    - what day of the week is it today
    - can you tell me the date

- intent: stop
  examples: |
    - stop right there
    - okay stop now
    - forget it then

- intent: affirm
  examples: |
    - yes, go on then
    - yeah please

- intent: deny
  examples: |
    - no, leave it thanks
    - nope not yet

- intent: greet
  examples: |
    - hey, good morning

- intent: goodbye
  examples: |
    - okay see you later

- intent: thank
  examples: |
    - thanks, that's lovely

- intent: chat/help
  examples: |
    - what kinds of things can you do

- intent: chat/identity
  examples: |
    - are you actually a robot

- intent: chat/joke
  examples: |
    - tell me another joke

- intent: out_of_scope
  examples: |
    - what's the weather going to be this afternoon
    - ring the dentist
    - how many ounces are in a pound
    - who directed Jaws
    - I might paint the bedroom
    - order a new kettle
    - how do I descale a coffee machine
    - when does the bank close
    - my sister has a blue car
    - read me today's headlines
    - find a recipe for risotto
    - play Purple Rain
