version: "3.1"

nlu:
- intent: water
  examples: |
    - water the [tomatoes](bed)
    - please water the [roses](bed)
    - give the [cucumbers](bed) some water
    - the [herbs](bed) need watering
    - can you water the [seedlings](bed)
    - go water the [strawberries](bed)
    - irrigate the [lettuce](bed)
    - water the [tomato]{"entity": "bed", "value": "tomatoes"} bed

- intent: mow
  examples: |
    - mow the lawn
    - cut the grass
    - mow the [front lawn](area)
    - start mowing
    - cut the grass in the [orchard](area)
    - please mow the [back lawn](area)
    - trim the grass by the [patio](area)
    - go mow the [backyard]{"entity": "area", "value": "back lawn"}

- intent: switch_on
  examples: |
    - turn on the [fan](device)
    - switch on the [heater](device)
    - turn the [grow lamp](device) on
    - start the [pump](device)
    - [sprinkler](device) on
    - can you put the [heater](device) on
    - switch the [light]{"entity": "device", "value": "grow lamp"} on please
    - activate the [sprinkler](device)

- intent: switch_off
  examples: |
    - turn off the [heater](device)
    - switch off the [fan](device)
    - turn the [sprinkler](device) off
    - [grow lamp](device) off
    - shut off the [pump](device)
    - please switch the [fan](device) off
    - stop the [pump](device)

- intent: open_vents
  examples: |
    - open the vents
    - open the roof vents
    - open the roof
    - let some air in
    - vents open please
    - can you open the windows

- intent: close_vents
  examples: |
    - close the vents
    - shut the vents
    - close the roof vents please
    - close the roof
    - shut the windows

- intent: take_photo
  examples: |
    - take a photo
    - take a picture
    - take a photo of the [roses](bed)
    - photograph the [seedlings](bed)
    - get a picture of the [tomatoes](bed)
    - snap a pic of the [lettuce](bed)
    - can you take some photos of the plants

- intent: stop
  examples: |
    - stop
    - stop it
    - halt
    - stop what you're doing
    - cancel
    - that's enough
    - stop now

- intent: ask_temperature
  examples: |
    - what's the temperature
    - how warm is it
    - how hot is it in the greenhouse
    - temperature
    - is it cold in there
    - how many degrees is it

- intent: ask_moisture
  examples: |
    - how wet is the soil
    - soil moisture
    - is the soil dry
    - what's the moisture level for the [tomatoes](bed)
    - are the [herbs](bed) dry
    - check the moisture of the [strawberries](bed)
    - do the [cucumbers](bed) need water
    - how damp is the soil around the [roses](bed)
    - check the soil

- intent: greet
  examples: |
    - hello
    - hi
    - hey there
    - good morning
    - morning
    - hi robot

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you later
    - good night
    - see you tomorrow
