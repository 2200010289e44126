version: "3.1"

nlu:
- intent: start_vacuum
  examples: |
    - vacuum the [hallway](room)
    - clean the [kitchen](room) floor
    - start the [vacuum](device) please
    - get the [hoover](device) going
    - start cleaning now
    - do the vacuuming
    - send the [vacuum](device) to the [bedroom](room)
    - hoover the [lounge](room)
    - have the [roomba](device) do the [office](room)
    - can you vacuum the house
    - time to hoover the floors
    - set the [robot vacuum](device) off cleaning
    - let the [vacuum cleaner](device) run
    - give the carpets a clean
    - please vacuum [upstairs](room)
    - clean up the [dining room](room) with the [vacuum](device)
    - start a cleaning run
    - tell the [roomba](device) to clean
    - sweep the floors
    - run the [hoover](device) in ten minutes
    - I'd like the [hall](room) vacuumed
    - switch the [vacuum](device) on
    - begin the hoovering
    - vacuum everywhere

- intent: dock_vacuum
  examples: |
    - send the [vacuum](device) home
    - dock the [vacuum](device)
    - return the [vacuum](device) to its base
    - [roomba](device) back to base
    - send the [hoover](device) back to its dock
    - put the [vacuum](device) away
    - have the [robot vacuum](device) return home
    - park the [vacuum cleaner](device)
    - tell the [roomba](device) to go home
    - get the [vacuum](device) back on its base
    - can you dock the [hoover](device)
    - call the [vacuum](device) back
    - finish cleaning and dock the [vacuum](device)
    - [vacuum](device) home please
