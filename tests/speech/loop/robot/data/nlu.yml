version: "3.1"
nlu:
- intent: light_on
  examples: |
    - turn on the light
    - switch on the light
    - turn the light on
    - turn on the light please
    - turn on the [kitchen](room) light
    - turn on the [bedroom](room) light
    - switch on the [office](room) light
    - turn on the light in the [kitchen](room)
    - turn on the light in the [bedroom](room)
    - switch on the light in the [office](room)
- intent: inform
  examples: |
    - [kitchen](room)
    - [bedroom](room)
    - the [kitchen](room)
    - the [office](room)
    - in the [bedroom](room)
    - in the [kitchen](room) please
    - the [bedroom](room) please
- intent: guide
  examples: |
    - take me to the [kitchen](room)
    - take me to the [office](room)
    - take me there
    - show me the way
    - show me the way please
    - guide me to the [bedroom](room)
- intent: start_timer
  examples: |
    - start the timer
    - start a timer
    - set a timer
    - please start the timer
    - set the timer please
- intent: ask_name
  examples: |
    - what is your name
    - tell me your name
    - who are you
    - what are you called
    - what can you do
- intent: stop
  examples: |
    - stop
    - stop it
    - please stop
    - stop now
    - halt
