version: "3.1"

nlu:
- intent: set_reminder
  examples: |
    - remind me in forty minutes
    - remind me in half an hour
    - remind me to call mum at six
    - remind me at 5 pm to take the bins out
    - remind me in ten minutes to check the oven
    - remind me to take my pills at 8 every day
    - set a reminder to water the plants tomorrow at nine
    - set a reminder for 3 pm
    - set a reminder to ring the bank
    - remind me to buy stamps
    - remind me to get matches tomorrow
    - remind me to turn off the [oven](device) in 20 minutes
    - remind me to lock the [door](device) at ten
    - remind me to switch the [kettle](device) on at 4
    - remind me to close the [blinds](device)
    - can you remind me about the dentist at 2:30
    - in an hour remind me to move the car
    - at seven remind me that the match is on
    - remind us to leave at quarter to eight
    - don't let me forget to feed the cat at 6
    - add a reminder for Friday
    - create a reminder to pay the rent on monday at 9 am
    - I need a reminder at noon to stretch
    - give me a reminder in 15 minutes about the washing
    - remind me every tuesday at 7 pm to put the recycling out
    - please remind me to phone Ann and book a table at one
    - remind me to turn the lights off at 11
    - remind me to add milk to the list in an hour
    - make a reminder for tonight at 8 about the tickets
    - remind me to set an alarm
    - remind me of the meeting at ten tomorrow
    - remind me to turn the [heating](device) down
    - new reminder

- intent: ask_reminder
  examples: |
    - have I got any reminders
    - read out my reminders
    - which reminders are set
    - when is my next reminder
    - what were you going to remind me about
    - did I set a reminder for the bins
    - is there a reminder for tomorrow
    - check my reminders
    - when will you remind me
    - tell me today's reminders
    - any reminders
    - show the reminders I made
    - what reminders do I have today
    - which reminders have I got
    - do I have any reminders left
    - read out the reminders I have

- intent: cancel_reminder
  examples: |
    - cancel my reminder
    - cancel the reminder
    - delete all my reminders
    - remove the reminder about the dentist
    - cancel the reminder to call mum
    - forget the reminder for 6 pm
    - clear my reminders
    - I don't need that reminder any more
    - get rid of the bins reminder
    - drop tomorrow's reminder
    - turn off the pills reminder
    - scrap the reminder to turn off the [oven](device)
    - stop reminding me about the rent
    - no need to remind me now
    - delete the five o'clock reminder

- intent: ask_command
  examples: |
    - what's scheduled
    - what have you got scheduled
    - is anything scheduled
    - list the scheduled commands
    - what commands are waiting
    - what are you going to do later
    - which commands are pending
    - when will the [heater](device) turn off
    - when are the lights going off
    - when is the [fan](device) due to come on
    - show me the scheduled actions
    - is anything set to switch off later
    - what did I schedule
    - what's planned for the [heating](device)
    - how long until the [heater](device) goes off
    - any delayed commands
    - read me the device schedule

- intent: cancel_command
  examples: |
    - cancel the scheduled command
    - cancel all scheduled commands
    - cancel everything that's scheduled
    - delete the scheduled action
    - cancel the schedule for the [heater](device)
    - cancel the [fan](device) schedule
    - cancel the scheduled lights off
    - remove the pending command
    - clear the scheduled commands
    - unschedule the [kettle](device)
    - call off the delayed command
    - scrap what I scheduled for the lights
    - drop the planned command for the [blinds](device)
    - cancel the command for 7 pm
    - cancel the lights going off later
