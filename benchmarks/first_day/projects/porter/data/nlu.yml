version: "3.1"

nlu:
- intent: go_to
  examples: |
    - go to the [pharmacy](place)
    - go to room [12](room)
    - drive to [reception](place)
    - head over to [ward A](place)
    - please go to the [nurses' station](place)
    - move to room [418](room)
    - go to the [lab]{"entity": "place", "value": "laboratory"}
    - can you go to [x-ray](place)
    - navigate to the [canteen](place)
    - drive to [205](room)

- intent: fetch
  examples: |
    - bring me some [towels](item)
    - fetch a [wheelchair](item)
    - get [gloves](item)
    - bring [water](item) to room [7](room)
    - take the [samples](item) to the [laboratory](place)
    - can you bring [blankets](item) to [ward B](place)
    - I need a [meal tray](item) in room [310](room)
    - go get some [gloves](item) from the [pharmacy](place)
    - fetch the [towels](item) please

- intent: follow
  examples: |
    - follow me
    - come with me
    - follow me please
    - come along
    - stay behind me
    - start following

- intent: stop
  examples: |
    - stop
    - stop moving
    - halt
    - wait
    - stop right now
    - hold on
    - don't move
    - please stop

- intent: resume
  examples: |
    - resume
    - continue
    - carry on
    - keep going
    - ok go on
    - you can move again

- intent: dock
  examples: |
    - go back to the charger
    - dock
    - go charge
    - return to your dock
    - go home
    - go to the charging station
    - recharge yourself

- intent: open_drawer
  examples: |
    - open the drawer
    - open your drawer please
    - open up
    - unlock the drawer
    - can you open the cargo drawer
    - open drawer

- intent: close_drawer
  examples: |
    - close the drawer
    - shut the drawer
    - close your drawer please
    - lock the cargo drawer
    - close it

- intent: ask_battery
  examples: |
    - how much battery do you have
    - battery level
    - what's your battery at
    - how much charge is left
    - is your battery low
    - do you need charging
    - battery status

- intent: ask_position
  examples: |
    - where are you
    - what's your location
    - where are you right now
    - current position
    - which room are you in
    - tell me where you are

- intent: greet
  examples: |
    - hello
    - hi
    - hey
    - good morning
    - hi there
    - hello robot
    - good evening

- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - great, thank you
    - cheers

- synonym: canteen
  examples: |
    - cafeteria

- lookup: place
  examples: |
    - pharmacy
    - laboratory
    - reception
    - nurses' station
    - canteen
    - cafeteria
    - ward A
    - ward B
    - ward C
    - x-ray

- regex: room
  examples: |
    - \b\d{1,3}\b
