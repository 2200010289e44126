version: "3.1"

nlu:
- intent: go
  examples: |
    - go to the [kitchen](place)
    - drive to the [office](place)
    - please go to the [living room](place)
    - can you go to the [bedroom](place)
    - head over to the [hall](place)
    - take me to the [garage](place)
    - move to the [office](place)
    - come to the [kitchen](place)
    - could you drive to the [lounge](place)
    - i need you in the [bedroom](place)
    - make your way to the [hall](place)
    - off you go to the [garage](place)
    - go back to the [living room](place)
    - navigate to the [kitchen](place) please
    - lead me to the [study](place)
    - i want you to go to the [hallway](place)
    - get over to the [office](place)
    - roll into the [bedroom](place)
    - let's go to the [kitchen](place)
    - show me the way to the [living room](place)
    - go to the [pantry](place)
    - drive to the [garden](place)
    - return to the [hall](place)
    - go somewhere
    - drive somewhere for me
    - i want you to go somewhere
    - can you move
    - take me somewhere
    - i have a trip for you
    - go to another room

- intent: inform
  examples: |
    - [kitchen](place)
    - the [kitchen](place)
    - the [office](place)
    - [bedroom](place)
    - to the [hall](place)
    - the [living room](place) please
    - [garage](place) please
    - the [lounge](place)
    - to the [bedroom](place) please
    - um the [study](place)
    - [living room](place)
    - the [basement](place)
    - make it the [office](place)
    - [hallway](place)

- intent: stop
  examples: |
    - stop
    - stop now
    - stop moving
    - stop driving
    - halt
    - please stop
    - stop right there
    - stay where you are
    - hold still
    - don't move
    - stand still
    - wait there
    - cancel the trip
    - brake

- intent: resume
  examples: |
    - carry on
    - continue
    - resume
    - keep going
    - carry on driving
    - continue your trip
    - you can go on now
    - resume the trip
    - get going again
    - keep driving
    - start moving again
    - try again
    - the way is clear now, carry on
    - finish your trip

- intent: affirm
  examples: |
    - yes
    - yes please
    - yeah
    - sure
    - okay
    - that's right
    - correct
    - please do
    - do it
    - yep
    - go ahead
    - of course

- intent: deny
  examples: |
    - no
    - no thanks
    - nope
    - no thank you
    - not now
    - that's wrong
    - not there
    - better not
    - nowhere
    - no, don't
    - nah
    - i don't think so

- intent: ask_battery
  examples: |
    - how is your battery
    - what's your battery level
    - how much battery do you have
    - how much charge is left
    - is your battery low
    - do you need charging
    - are you charged
    - battery status
    - how full is your battery
    - how much power have you got
    - tell me your battery level
    - are you running out of power
    - what percentage is your battery at
    - check your battery

- intent: ask_places
  examples: |
    - where can you go
    - which places do you know
    - what rooms do you know
    - list your places
    - which rooms can you reach
    - where are you able to drive
    - what places are on your map
    - tell me the places you know
    - what are my options
    - where can you take me
    - name the rooms
    - what destinations are there

- intent: greet
  examples: |
    - hello
    - hi
    - hey there
    - good morning
    - good afternoon
    - good evening
    - hello robot
    - hi there
    - morning
    - hello there
    - nice to meet you
    - hiya

- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - thank you very much
    - cheers
    - well done
    - good job
    - great, thanks
    - many thanks
    - that's great
    - nice work
    - much appreciated

- intent: out_of_scope
  examples: |
    - what's the weather like
    - play some music
    - tell me a joke
    - what time is it
    - order a pizza
    - call my mother
    - turn on the [kitchen](place) light
    - clean the [bedroom](place)
    - make me a coffee
    - who won the game
    - set an alarm
    - open the window
    - is anyone in the [office](place)
    - what's two plus two
    - the [kitchen](place) is a mess
    - read me the news
    - what are you doing
    - where are you
