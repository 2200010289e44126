version: "3.1"
nlu:
- intent: greet
  examples: |
    - hallo
    - guten Morgen
    - guten Tag lieber Roboter
    - hallo wie geht es dir
- intent: guide
  examples: |
    - bring mich zur [Küche](room)
    - bring mich bitte zum [Büro](room)
    - zeig mir den Weg zum [Labor](room)
    - zeig mir bitte den Weg
    - führ mich zum [Arbeitszimmer]{"entity": "room", "value": "Büro"}
    - führ mich bitte hin
- intent: inform
  examples: |
    - zur [Küche](room)
    - zum [Büro](room)
    - zum [Labor](room)
- intent: thank
  examples: |
    - danke
    - vielen Dank
    - danke das war sehr nett
- lookup: room
  examples: |
    - Küche
    - Büro
    - Labor
    - Lager
