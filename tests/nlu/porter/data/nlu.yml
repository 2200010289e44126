version: "3.1"
nlu:
- intent: greet
  examples: |
    - hi
    - hello
    - hello there
    - good morning
    - hey robot
    - 👋
- intent: deny
  examples: |
    - no
    - no thanks
    - I don't want that
    - don't do that
    - not now
    - never
    - I do not think so
- intent: unlock
  examples: |
    - unlock the door
    - please unlock my door
    - can you unlock the door
    - unlock it
    - open the lock on the door
    - I want you to unlock the front door
    - let me in
- intent: lights_on
  examples: |
    - turn on the light
    - turn on the [kitchen](room) light
    - switch on the lights in the [hall](room), please
    - [hall ](room)lights on
    - put the [living room](room) lamp on
    - lights on in the [lounge]{"entity": "room", "value": "living room"}
    - can you turn the [bedroom](room) light on
    - switch the [office](room) lamp on
- intent: lights_off
  examples: |
    - turn off the light
    - turn off the [hall](room) light
    - switch off the lights in the [bedroom](room), please
    - [kitchen](room) lights off
    - put the [office](room) lamp out
    - lights off in the [living room](room)
    - can you turn the [kitchen](room) light off
    - I don't want the lights on
- intent: heat
  examples: |
    - set the heating to [21](degrees)
    - set the thermostat to [25](degrees) degrees
    - make it [19](degrees) degrees
    - heat to [22](degrees)
    - temperature [18](degrees) please
    - warm the place up to [23](degrees) degrees for an hour
- intent: carry
  examples: |
    - carry this from the [kitchen]{"entity": "room", "role": "from"} to the [hall]{"entity": "room", "role": "to"}
    - take my bag from the [hall]{"entity": "room", "role": "from"} to the [bedroom]{"entity": "room", "role": "to"}
    - bring the tray to the [office]{"entity": "room", "role": "to"} from the [kitchen]{"entity": "room", "role": "from"}
    - carry my case to the [kitchen]{"entity": "room", "role": "to"}
    - fetch the box from the [bedroom]{"entity": "room", "role": "from"}
    - move the bags from the [office]{"entity": "room", "role": "from"} to the [living room]{"entity": "room", "role": "to"}
- intent: find_shop
  examples: |
    - where is [Copper Kettle](shop)
    - where can I find [Marlowe](shop)
    - take me to [Paper Moon](shop)
    - I am looking for [Marlowe](shop)
    - how do I get to [Juniper](shop)
    - where is the [baker](shop)'s entrance
    - is [Juniper](shop) near here
    - show me the way to [Copper Kettle](shop)
    - where is [Paper Moon](shop) please
- intent: broken
  examples: |
    - the shower isn't working
    - my television is broken
    - the kettle doesn't work
    - something is wrong with the shower
    - the lift is not working
- intent: booking
  examples: |
    - my booking is [AB1234](code)
    - the reference is [ZX9876](code)
    - look up booking [KL5555](code)
    - check reservation [QW1029](code) for me
- intent: faq/breakfast
  examples: |
    - when is breakfast
    - what time do you serve breakfast
    - is breakfast included
    - how late can I have breakfast
- intent: faq/wifi
  examples: |
    - what is the wifi password
    - how do I connect to the wifi
    - is there wifi here
    - I need the internet password
- synonym: bedroom
  examples: |
    - sleeping room
- lookup: room
  examples: |
    - conservatory
    - sleeping room
    - wine cellar
- regex: code
  examples: |
    - \b[a-z]{2}\d{4}\b
