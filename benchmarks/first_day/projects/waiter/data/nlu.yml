version: "3.1"

nlu:
- intent: order
  examples: |
    - I'd like a [coffee](dish)
    - can I have a [tea](dish)
    - one [orange juice](dish) please
    - I'll have the [soup](dish)
    - I want a [sandwich](dish)
    - can I get a slice of [cheesecake](dish)
    - a [croissant](dish) please
    - bring me a glass of [milk](dish)
    - order a [coffee](dish)
    - I'll take an [OJ]{"entity": "dish", "value": "orange juice"}

- intent: cancel_order
  examples: |
    - cancel my order
    - cancel the [coffee](dish)
    - I don't want the [soup](dish) anymore
    - please cancel that
    - forget the [sandwich](dish)
    - I changed my mind
    - take the [tea](dish) off my order

- intent: bring_supply
  examples: |
    - can I have some [napkins](supply)
    - bring me a [spoon](supply)
    - I need a [fork](supply)
    - some [sugar](supply) please
    - could you bring the [salt](supply)
    - can I get a [straw](supply)
    - we need more [napkins](supply)
    - get me a [napkin]{"entity": "supply", "value": "napkins"}

- intent: clear_table
  examples: |
    - clear the table
    - clear table [4](table)
    - take the dishes away
    - can you take these plates
    - clean up table [21](table)
    - we're done, please clear up
    - collect the dirty dishes from table [9](table)

- intent: go_to_table
  examples: |
    - go to table [4](table)
    - drive to table [21](table)
    - come to table [7](table)
    - head over to table [12](table) please
    - move to table number [3](table)
    - table [15](table)

- intent: request_bill
  examples: |
    - the bill please
    - can I have the bill
    - check please
    - I'd like to pay
    - bring us the bill
    - can we get the check
    - we're ready to pay

- intent: call_waiter
  examples: |
    - call a waiter
    - get a human
    - I want to talk to a person
    - can you get a member of staff
    - I need a waiter
    - get the manager please

- intent: stop
  examples: |
    - stop
    - stop moving
    - wait
    - halt
    - stay there
    - please stop

- intent: ask_menu
  examples: |
    - what's on the menu
    - what do you have
    - can I see the menu
    - what is there to eat
    - what drinks do you have
    - menu please
    - what can I order

- intent: ask_wifi
  examples: |
    - what's the wifi password
    - do you have wifi
    - wifi password please
    - how do I get on the internet
    - can I have the wifi code

- intent: greet
  examples: |
    - hi
    - hello
    - hey
    - good morning
    - good afternoon
    - hello there

- intent: thank
  examples: |
    - thank you
    - thanks
    - thank you very much
    - perfect, thanks
    - cheers

- regex: table
  examples: |
    - \b\d{1,2}\b
