nlu:
- intent: drive
  examples: |
    - drive to room [12](room)
    - go to room [7](room)
    - drive over to room [31](room)
    - drive
    - drive somewhere
    - head to room [20](room)
- intent: fetch
  examples: |
    - fetch the post
    - fetch the post from room [14](room)
    - get the mail from room [3](room)
    - pick up the post
    - collect the mail in room [9](room)
- intent: clean
  examples: |
    - clean room [5](room)
    - clean
    - do some cleaning
    - mop room [18](room)
    - tidy up room [12](room)
- intent: water
  examples: |
    - water the plants
    - water the plants in room [8](room)
    - water room [21](room)
    - give the flowers some water
- intent: inspect
  examples: |
    - inspect
    - inspect room [14](room)
    - do an inspection
    - check room [2](room) over
    - inspect room [40](room)
- intent: fall
  examples: |
    - I have fallen
    - help I fell over
    - someone has fallen down
    - I can't get up
    - he has collapsed
- intent: resume
  examples: |
    - resume
    - please go on now
    - carry on now please
    - continue
    - keep going
- intent: stop
  examples: |
    - stop
    - halt
    - stand still
    - stop moving
- intent: inform
  examples: |
    - room [12](room)
    - room [6](room)
    - [14](room)
    - to room [33](room)
    - room [10](room) please
    - it is room [4](room)
- intent: affirm
  examples: |
    - yes
    - yes please
    - correct
    - that is right
- intent: deny
  examples: |
    - no
    - no thanks
    - that is wrong
- intent: joke
  examples: |
    - tell me a joke
    - know any jokes
    - say something funny
    - make me laugh
- intent: goodbye
  examples: |
    - goodbye
    - bye
    - see you later
