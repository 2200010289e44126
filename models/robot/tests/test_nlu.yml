version: "3.1"

# Sentences that training never sees.
nlu:
- intent: go
  examples: |
    - would you head to the [bedroom](place)
    - drive over to the [garage](place) please
    - go into the [living room](place)
    - take us to the [office](place)

- intent: inform
  examples: |
    - the [hall](place) please
    - to the [garage](place)

- intent: stop
  examples: |
    - stop right now
    - stay still

- intent: resume
  examples: |
    - please continue
    - carry on now

- intent: affirm
  examples: |
    - yes do it

- intent: deny
  examples: |
    - no not now

- intent: ask_battery
  examples: |
    - how much battery is left
    - is the battery full

- intent: ask_places
  examples: |
    - what places can you go to

- intent: greet
  examples: |
    - hello again

- intent: thank
  examples: |
    - thank you so much
