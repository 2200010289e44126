version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi
    - hey there
    - good morning
    - good afternoon
    - good evening
    - hello there
    - hi, nice to meet you
    - morning
    - greetings

- intent: goodbye
  examples: |
    - goodbye
    - bye
    - bye for now
    - see you later
    - see you tomorrow
    - good night
    - so long
    - i'm leaving now
    - take care
    - farewell
