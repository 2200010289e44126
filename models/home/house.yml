# A simulated house. Edit it freely: new names are understood with no retraining.
#
# To work a real one, replace `rooms` and `devices` with:
#
# home_assistant:
#   url: http://homeassistant.local:8123
#   token_file: ~/.config/dunnock/token

# The room that "in here" means, unless a satellite names its own. Without it, the robot asks.
# robot_room: living room

# Each room, with any other names for it.
rooms:
  kitchen: []
  living room: [lounge, sitting room, front room]
  bedroom: []
  office: [study]
  hall: [hallway, corridor]
  porch: []

# Each floor, with its rooms.
# floors:
#   upstairs: [bedroom, office]

devices:
- {kind: light, name: light, room: kitchen}
- {kind: light, name: light, room: living room}
- {kind: light, name: light, room: bedroom}
- {kind: light, name: light, room: office}
- {kind: light, name: light, room: hall}
- {kind: light, name: light, room: porch}

- {kind: switch, name: kettle, room: kitchen}
- {kind: switch, name: coffee machine, room: kitchen, aliases: [coffee maker]}
- {kind: fan, name: fan, room: bedroom}
- {kind: switch, name: heater, room: office}

# With no room, a thermostat serves the whole house.
- {kind: thermostat, name: thermostat, level: 20, lowest: 7, highest: 30}

- {kind: cover, name: blinds, room: living room}
- {kind: cover, name: blinds, room: bedroom}
- {kind: cover, name: garage door, aliases: [garage], door: true}

- {kind: lock, name: front door, aliases: [door, main door]}

- {kind: player, name: speaker, room: living room, aliases: [music, radio, stereo], state: paused}
- {kind: player, name: TV, room: living room, aliases: [television, telly]}

- {kind: vacuum, name: vacuum, aliases: [vacuum cleaner, robot vacuum, hoover, roomba]}

- {kind: sensor, name: humidity, room: bedroom, measures: humidity, state: 45 percent}

# A scene sets the brightness of each room's lights. 0 is off.
- kind: scene
  name: movie night
  aliases: [movie, movie time, cinema]
  lights: {living room: 15, kitchen: 0, hall: 0}
- kind: scene
  name: dinner
  aliases: [dinner time]
  lights: {kitchen: 60, living room: 30}
- kind: scene
  name: reading
  lights: {living room: 90}
- kind: scene
  name: bedtime
  lights: {bedroom: 20, kitchen: 0, living room: 0, office: 0, hall: 0}
