version: "3.1"

nlu:
- intent: inform
  examples: |
    - [kitchen](room)
    - the [kitchen](room)
    - [bedroom](room)
    - in the [bedroom](room)
    - [living room](room)
    - the [living room](room) please
    - [office](room)
    - um the [office](room)
    - [hall](room)
    - the one in the [hall](room)
    - [lounge](room)
    - my [study](room)
    - the [hallway](room) one
    - I mean the [kitchen](room)
    - I'm in the [office](room)
    - the [kitchen](room) and the [hall](room)
    - the [bedroom](room) light
    - the [garage](room)
    - [bathroom](room)
    - five minutes
    - 10 minutes
    - for twenty minutes
    - half an hour
    - an hour
    - about three minutes
    - 45 seconds please
    - let's say two hours
    - uh a minute and a half
    - the ten minute one
    - fifty percent
    - 30 percent
    - 75%
    - about twenty
    - 80
    - sixty five
    - to 40 percent please
    - [half](preset)
    - [full](preset)
    - the [maximum](preset)
    - [all](every) of them
    - [both](every)

- intent: affirm
  examples: |
    - yes
    - yes please
    - yeah
    - yep
    - yup
    - sure
    - yes I'm sure
    - I am sure
    - yes do it
    - do it
    - go ahead
    - yeah go ahead
    - please do
    - that's right
    - correct
    - of course
    - absolutely
    - definitely
    - okay
    - ok
    - um yes
    - yes thanks
    - confirm
    - yes go on

- intent: deny
  examples: |
    - no
    - no thanks
    - nope
    - nah
    - no thank you
    - no don't
    - don't
    - don't do that
    - not now
    - not yet
    - better not
    - no way
    - absolutely not
    - of course not
    - definitely not
    - I'm not sure
    - I don't know
    - I don't think so
    - maybe
    - maybe later
    - um no
    - yeah no
    - that's wrong
    - no leave it
    - no keep it locked
    - that's not what I said

- intent: stop
  examples: |
    - stop
    - stop it
    - stop that
    - stop please
    - please stop
    - stop stop
    - stop right now
    - stop moving
    - stop talking
    - okay stop
    - halt
    - freeze
    - wait
    - hold on
    - hang on a second
    - be quiet
    - that's enough
    - cancel
    - cancel that
    - never mind
    - oh never mind that
    - forget it
    - leave it
    - I changed my mind
    - abort

- intent: greet
  examples: |
    - hello
    - hi
    - hey
    - hi there
    - hello robot
    - hey there Dunnock
    - good morning
    - good afternoon
    - good evening
    - morning
    - hiya
    - I'm home
    - hello are you there
    - anybody there

- intent: goodbye
  examples: |
    - goodbye
    - bye
    - bye bye
    - bye for now
    - see you
    - see you later
    - see you tomorrow
    - good night
    - night night
    - I'm off
    - talk to you later
    - that's all for now

- intent: thank
  examples: |
    - thanks
    - thank you
    - thank you very much
    - thanks a lot
    - cheers
    - great thanks
    - okay thanks
    - perfect
    - lovely, thank you
    - much appreciated
    - nice one
    - well done
    - that's great

- intent: chat/help
  examples: |
    - help
    - what can you do
    - what can I ask you
    - what can I say
    - how does this work
    - how do I use you
    - what are you for
    - tell me what you can do
    - what things can you control
    - what commands do you know
    - how can you help me
    - what are my options
    - which rooms do you know
    - what rooms are there

- intent: chat/identity
  examples: |
    - who are you
    - what are you
    - what's your name
    - what should I call you
    - do you have a name
    - tell me about yourself
    - are you a robot
    - are you a bot
    - are you human
    - are you a real person
    - am I talking to a machine
    - is this a computer

- intent: chat/wellbeing
  examples: |
    - how are you
    - how are you doing today
    - how's it going
    - are you okay
    - how do you feel
    - what's up
    - how have you been
    - you all right
    - how was your day
    - how are things

- intent: chat/privacy
  examples: |
    - are you recording me
    - are you always listening
    - do you record what I say
    - do you store my voice
    - where does my data go
    - are you spying on me
    - are you connected to the internet
    - do you send anything to the cloud
    - is this private
    - who can hear this

- intent: chat/joke
  examples: |
    - tell me a joke
    - do you know any jokes
    - say something funny
    - make me laugh
    - got a joke for me
    - another joke please
    - I want to hear a joke
    - cheer me up
