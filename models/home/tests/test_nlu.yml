version: "3.1"

# Sentences for scoring only. Do not copy them into data/.
nlu:
- intent: turn_on
  examples: |
    - could I get the [bedroom](room) lamp on
    - switch on the [hallway](room) lamp for us
    - it's gone really dark in the [living room](room)
    - right, [office](room) lights on
    - we need the light on in the [kitchen](room)
    - please switch on a light
    - put on the light in the [lounge](room) will you
    - turn the [hall](room) and [office](room) lamps on
- intent: turn_off
  examples: |
    - could I get the [bedroom](room) lamp off
    - nobody's in the [kitchen](room), lights off
    - shut the [office](room) light off
    - you can switch off the [hallway](room) lamp now
    - turn out the lights in the [front room](room)
    - okay turn that off
    - [living room](room) lamp off thanks
    - please switch off the light
- intent: turn_off_everywhere
  examples: |
    - switch off all the lamps in the house
    - every light off please
    - can you turn all of the lights off
- intent: set_brightness
  examples: |
    - put the [office](room) lights at 40 percent
    - [bedroom](room) brightness twenty five
    - can I have the [hall](room) light at sixty percent
    - dim the [kitchen](room) down to 15%
    - set the [lounge](room) lamp to [full](preset)
    - change the light level to ninety
- intent: dim
  examples: |
    - the [bedroom](room) is a bit too bright
    - could you dim the [hall](room) lamp
    - take the lights down a little
- intent: brighten
  examples: |
    - make the [kitchen](room) brighter
    - turn the [bedroom](room) lamp up a little
    - could it be a bit brighter in here
- intent: ask_light
  examples: |
    - is the [office](room) lamp still on
    - did we leave the lights on in the [hall](room)
    - are there any lamps on
    - how bright are the [kitchen](room) lights
    - find out if the [bedroom](room) light is off
    - have you turned the [lounge](room) lights off
- intent: same_for_room
  examples: |
    - and the [office](room) too please
    - same for the [hall](room)
- intent: ask_about_room
  examples: |
    - and what about the [living room](room)
- intent: lock
  examples: |
    - lock the front door would you
    - everyone's in, you can lock up
    - please get the door locked for the night
    - can we lock the front door
- intent: unlock
  examples: |
    - unlock the front door for the plumber
    - I need the door unlocked
    - could you let my sister in
    - can we unlock the front door
- intent: ask_lock
  examples: |
    - is my door locked
    - did anyone lock the front door
    - was the door left unlocked
    - check the lock for me
- intent: start_timer
  examples: |
    - I want a timer for 7 minutes
    - thirty second timer
    - start a countdown of two hours
    - let me know when ten minutes have passed
    - could you put on a timer
    - time the rice for thirteen minutes
- intent: cancel_timer
  examples: |
    - please get rid of my timer
    - cancel the twenty minute one
    - stop [all](every) the timers
    - you can turn the timer off now
- intent: ask_timer
  examples: |
    - how many minutes are left
    - is my timer going
    - how long have I got on the timer
- intent: ask_time
  examples: |
    - could you give me the time
    - what time have we got
    - any idea what the time is
- intent: ask_date
  examples: |
    - what date is it
    - which day is it today
- intent: inform
  examples: |
    - the [hall](room) please
    - twelve minutes
    - forty five percent
- intent: affirm
  examples: |
    - yeah please
    - sure go ahead
    - yes that's right
- intent: deny
  examples: |
    - no no
    - no not now
    - I'd rather not
- intent: stop
  examples: |
    - stop now
    - just forget it
    - wait wait
- intent: greet
  examples: |
    - hello there
    - evening robot
- intent: goodbye
  examples: |
    - okay bye
    - see you soon
- intent: thank
  examples: |
    - thanks so much
    - brilliant, cheers
- intent: chat/help
  examples: |
    - what are you able to do
- intent: chat/identity
  examples: |
    - am I speaking to a person
- intent: chat/wellbeing
  examples: |
    - how are you this morning
- intent: chat/privacy
  examples: |
    - do you keep recordings of me
- intent: chat/joke
  examples: |
    - tell us a good joke
- intent: other_device
  examples: |
    - switch on the [toaster](device)
    - turn off the [bedroom](room) [radiator](device)
    - is the [microwave](device) running
    - close the [gate](device)
- intent: out_of_scope
  examples: |
    - do I need an umbrella today
    - phone the doctor
    - how far away is the moon
    - I'd like a medium latte with soy milk
    - the bedroom needs tidying
    - when does the next train leave
