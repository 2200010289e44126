version: "3.1"

nlu:
- intent: turn_on
  examples: |
    - turn on the [kitchen](room) light
    - turn the [bedroom](room) light on
    - switch on the lights in the [living room](room)
    - [hall](room) light on
    - lights on
    - lights please
    - turn on the light
    - can you put the light on in the [office](room)
    - could you switch the [kitchen](room) lights on for me
    - put the lights on
    - um turn on the uh [hallway](room) light
    - it's too dark in the [bedroom](room)
    - it's dark in here
    - I can't see a thing in the [hall](room)
    - I need some light in the [study](room)
    - give me some light
    - light up the [lounge](room)
    - would you mind turning on the [living room](room) lamp
    - please turn on the lamp in the [bedroom](room)
    - [kitchen](room) lights on please
    - lights on in the [office](room)
    - turn on the [kitchen](room) and [hall](room) lights
    - switch the [bedroom](room) and the [office](room) lights on
    - I'd like the [sitting room](room) light on
    - let's have the lights on in the [kitchen](room)
    - hey can we get the light on in the [corridor](room)
    - pop the [hall](room) light on would you
    - flick the light on
    - turn it on
    - turn them back on
    - switch it on again
    - put the [living room](room) lights back on
    - in the [kitchen](room) turn the light on
    - I want the [office](room) lamp switched on
    - turn on the [garage](room) light
    - switch on the light in the [attic](room)
    - put the [bathroom](room) light on
    - turn on all the lights in the [living room](room)
    - okay so turn the lights on in my [bedroom](room)
    - can I have the light on
    - turn on the [office](room)
    - it's pitch black in the [kitchen](room), put a light on
    - switch the lamp on
    - get the [hall](room) lights on
    - turn on the lights

- intent: turn_off
  examples: |
    - turn off the [kitchen](room) light
    - turn the [bedroom](room) light off
    - switch off the lights in the [living room](room)
    - [hall](room) light off
    - lights off
    - lights out
    - turn off the light
    - can you put the light out in the [office](room)
    - could you switch the [kitchen](room) lights off for me
    - kill the lights
    - er turn off the the [hallway](room) light
    - I left the light on in the [bedroom](room), turn it off
    - I'm done in the [study](room) so switch the light off
    - we don't need the [hall](room) light any more
    - shut off the [lounge](room) lights
    - would you mind turning off the [living room](room) lamp
    - please turn out the lamp in the [bedroom](room)
    - [kitchen](room) lights off please
    - lights off in the [office](room)
    - turn off the [hall](room) and [bedroom](room) lights
    - switch the [kitchen](room) and the [living room](room) lights off
    - I'd like the [sitting room](room) light off
    - let's have the lights off in the [kitchen](room)
    - hey can we get the light off in the [corridor](room)
    - cut the lights in the [office](room)
    - flick the light off
    - turn it off
    - turn them off again
    - switch that off
    - put out the [living room](room) lights
    - in the [kitchen](room) turn the light off
    - I want the [office](room) lamp switched off
    - turn off the [porch](room) light
    - switch off the light in the [basement](room)
    - turn the [dining room](room) lights off
    - turn off all the lights in the [kitchen](room)
    - right turn the lights off in my [bedroom](room)
    - can I have the light off
    - turn off the [hall](room)
    - make it dark in the [bedroom](room)
    - switch the lamp off
    - turn of the [office](room) light
    - turn off the lights

- intent: turn_off_everywhere
  examples: |
    - turn off all the lights
    - all lights off
    - switch off every light
    - turn off every light in the house
    - lights off everywhere
    - switch all of the lights off please
    - turn the lights off in the whole house
    - can you put all the lights out
    - kill all the lights
    - I'm going out, turn off all the lights
    - shut off the lights in every room
    - I want every lamp off
    - all the lights in the house off
    - turn them all off

- intent: set_brightness
  examples: |
    - set the [kitchen](room) light to 50 percent
    - set the brightness to 30
    - set the [bedroom](room) brightness to twenty percent
    - dim the [living room](room) lights to 40 percent
    - dim the lights to ten percent
    - [office](room) light 80 percent
    - [hall](room) lights to 25%
    - brightness 60 percent
    - put the [bedroom](room) lamp at fifteen percent
    - can you set the lights in the [lounge](room) to seventy five percent
    - make the [kitchen](room) lights 90 percent
    - turn the [office](room) light down to 35 percent
    - turn the [hall](room) light up to a hundred percent
    - bring the lights down to 20
    - bring the [study](room) lamp up to sixty
    - I'd like the [living room](room) at 45 percent brightness
    - change the brightness in the [bedroom](room) to 5 percent
    - um set the light to like thirty percent
    - lights at fifty percent please
    - set it to 70 percent
    - make it forty percent
    - change the brightness
    - set the brightness in the [kitchen](room)
    - adjust the [office](room) light
    - I want to change how bright the [hallway](room) light is
    - can you adjust the brightness of the lights
    - set the [living room](room) lights to [half](preset)
    - put the [kitchen](room) light on [full](preset)
    - [full](preset) brightness in the [office](room)
    - [bedroom](room) light at [half](preset) brightness
    - set the lights to [maximum](preset)
    - turn the [hall](room) light down to the [minimum](preset)
    - lights to [max](preset)
    - put the lamp on its [lowest](preset) setting
    - set the [kitchen](room) and [hall](room) lights to 65 percent
    - turn on the [bedroom](room) light at 10 percent
    - switch the [sitting room](room) lights on at eighty percent
    - lower the [office](room) brightness to 55
    - raise the brightness to ninety five percent
    - set the [garage](room) lights to 100 percent
    - brighten the [kitchen](room) to 85 percent

- intent: dim
  examples: |
    - dim the lights
    - dim the [bedroom](room) light
    - dim the [living room](room) a bit
    - dimmer please
    - make it a little darker
    - it's too bright in here
    - the [kitchen](room) light is too bright
    - turn the lights down
    - turn down the [office](room) light
    - lower the lights in the [lounge](room)
    - could you soften the light in the [bedroom](room)
    - less light please
    - bring the [hall](room) lights down a touch
    - not so bright
    - can you make the [study](room) lamp dimmer
    - reduce the brightness
    - that light is hurting my eyes
    - dim it some more
    - dim the [kitchen](room) lights by 10 percent
    - turn the light down by twenty percent
    - decrease the brightness in the [hallway](room)
    - make the [office](room) 30 percent darker

- intent: brighten
  examples: |
    - brighten the lights
    - brighten the [bedroom](room) light
    - brighten up the [living room](room) a bit
    - brighter please
    - make it a little brighter
    - it's too dim in here
    - the [kitchen](room) light is too dim
    - turn the lights up
    - turn up the [office](room) light
    - raise the lights in the [lounge](room)
    - could you make the [bedroom](room) lighter
    - more light please
    - bring the [hall](room) lights up a touch
    - a bit brighter
    - can you make the [study](room) lamp brighter
    - increase the brightness
    - I need more light to read by
    - turn it up some more
    - brighten the [kitchen](room) lights by 10 percent
    - turn the light up by thirty percent
    - increase the brightness in the [hallway](room)
    - make the [office](room) 20 percent brighter

- intent: ask_light
  examples: |
    - is the [kitchen](room) light on
    - is the [bedroom](room) light off
    - are the lights on in the [living room](room)
    - are the [hall](room) lights off
    - is the light on
    - are the lights off
    - did I leave the [office](room) light on
    - did I turn off the [kitchen](room) light
    - did you turn the [hall](room) light on
    - did you switch off the lights
    - have I left any lights on
    - which lights are on
    - what lights are still on
    - are any lights on
    - are all the lights off
    - is there a light on in the [study](room)
    - how bright is the [bedroom](room) light
    - what's the brightness in the [lounge](room)
    - what is the [office](room) light set to
    - is the [kitchen](room) light at 50 percent
    - check whether the [hallway](room) light is on
    - can you check if the lights are off in the [bedroom](room)
    - tell me if the [living room](room) lamp is on
    - do you know if the [office](room) light is still on
    - I wonder if the [hall](room) light is off
    - um is the lamp in the [bedroom](room) switched on
    - is it on
    - is it still off
    - [kitchen](room) light status
    - what's the state of the lights
    - has someone turned on the [corridor](room) light
    - is the [sitting room](room) light turned off
    - was the light left on in the [kitchen](room)
    - is the [garage](room) light on
    - is the [office](room) light on or off
    - are the [kitchen](room) and [hall](room) lights on
    - how many lights are on
    - who turned off the light
    - why is the [bedroom](room) light on
    - is it dark in the [hall](room)

- intent: same_for_room
  examples: |
    - and the [bedroom](room) too
    - and the [kitchen](room)
    - the [hall](room) as well
    - same in the [office](room)
    - do the same for the [living room](room)
    - also the [study](room)
    - and in the [lounge](room) please
    - [kitchen](room) too
    - oh and the [hallway](room) one
    - same thing in the [bedroom](room)
    - and the [office](room) light as well
    - now the [hall](room)
    - and the [garage](room) too

- intent: ask_about_room
  examples: |
    - what about the [bedroom](room)
    - how about the [kitchen](room)
    - and what about the [hall](room) light
    - what about in the [office](room)
    - how about the one in the [living room](room)
    - okay what about the [study](room)
    - and how about the [lounge](room)

- lookup: room
  examples: |
    - kitchen
    - living room
    - bedroom
    - office
    - hall
    - lounge
    - sitting room
    - front room
    - hallway
    - corridor
    - study

- synonym: living room
  examples: |
    - lounge
    - sitting room
    - front room
    - livingroom

- synonym: hall
  examples: |
    - hallway
    - corridor

- synonym: office
  examples: |
    - study

- synonym: bedroom
  examples: |
    - bed room

- synonym: full
  examples: |
    - max
    - maximum
    - highest

- synonym: minimum
  examples: |
    - lowest
