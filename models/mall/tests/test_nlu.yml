version: "3.1"

# Sentences that training never sees.
nlu:
- intent: find_place
  examples: |
    - could you tell me where [Byte Barn](shop) is
    - i'm trying to get to [Spoke House](shop)
    - is there a [Zara](shop) here
    - any idea where the [barber](category) is
    - i need to find a [bathroom](category) quick
    - where might i pick up some [socks](product)
    - i'd love a [burger](product)
    - do you know anywhere that sells [tents](product)
    - we want [noodles](product)
    - i'm after some [earrings](product) for my girlfriend
    - how do i find the [lockers](category)
    - which way to the [prayer room](category)
    - my kid wants [popcorn](product)
    - i have to buy [dog food](product)
    - is there any place to get [lipstick](product)
    - where's the closest place for a [smoothie](product)
    - i'm really [hungry](product:food)
    - nearest [toilets](category)
    - need [painkillers](product)
    - my watch needs a new [battery](product:batteries)
    - sorry to trouble you but where's the [gym](category)
    - hiya do you know if there's a [toy shop](category)
    - we were told there's a [bowling alley](category)
    - i've come to collect my [dry cleaning](product)
    - what have you got in the way of [restaurants](category)
    - i wouldn't mind a [beer](product)
    - i'm on the hunt for a [suit](product)
    - where does one buy [candles](product)
    - tell me where to get [vitamins](product)
    - is [Polar Scoop](shop) on this level
    - i can't seem to locate [Thimble Craft](shop)
    - time for some [lunch](product) where can we go
    - do you have [lockers](category)
    - how would i get to the [taxi rank](category)
    - where's the [way out](category)
    - i need [plasters](product) for a blister

- intent: ask_way
  examples: |
    - and how do i find it
    - is it on this level
    - which direction is that
    - how many minutes walk is it
    - where would i find them
    - can you tell me the route
    - and where's that
    - how do we walk there
    - is that a long way
    - can you give us directions to it
    - which floor did you say it's on

- intent: step_free
  examples: |
    - my dad can't walk up stairs
    - we've got a double buggy
    - is there a way that avoids the escalator
    - i need a route for a wheelchair
    - i'm not good with stairs
    - we have a baby in a stroller
    - i can't get up steps
    - any route without an escalator
    - my son uses a wheelchair

- intent: another
  examples: |
    - is there a different one
    - any other places
    - what other ones are there
    - been there already
    - got anything nearer
    - are there more [bookshops](category)
    - is there any other
    - what's the next nearest
    - i don't fancy that one
    - they don't have my size

- intent: guide
  examples: |
    - can you bring us there
    - please lead me to [Still Waters](shop)
    - would you walk me over to the [bakery](category)
    - go on then take us
    - show us the way please
    - i'd like to be taken there
    - be my guide
    - take me to the [loo](category)
    - could you lead us there please
    - i'd appreciate it if you took me there
    - can you walk with me to [Tick Tock Works](shop)
    - take me
    - lead
    - show me where it is

- intent: inform
  examples: |
    - [Lucky Lantern](shop)
    - the [barber](category) please
    - what about [Dog Eared](shop)
    - and [sandals](product)
    - [Tick Tock Works](shop)
    - the [spa](category)
    - [toys](product) please
    - and how about [Goal Line](shop)

- intent: ask_hours
  examples: |
    - what time do the shops close
    - is [Byte Barn](shop) open on sundays
    - when do they open in the morning
    - how long is the [spa](category) open for
    - are you guys open late
    - is it shut
    - when's the mall open until
    - how late are you open tonight
    - what time's the [barber](category) open till
    - will the [pharmacy](category) be open at nine
    - what time does this place shut
    - when's it open

- intent: ask_offers
  examples: |
    - any bargains today
    - has [Goal Line](shop) got a sale on
    - are there discounts on [toys](product)
    - what promotions do you have
    - anything on offer there
    - is there anything on sale at [Byte Barn](shop)
    - any money off today
    - what are the current promotions
    - got any specials

- intent: ask_time
  examples: |
    - got the time
    - what's the time please
    - what is the date today
    - excuse me what's the time
    - do you happen to know the time

- intent: ask_position
  examples: |
    - what floor is this
    - where exactly am i
    - we're totally lost
    - where's this
    - which floor have i ended up on

- intent: lost_child
  examples: |
    - my little lad has run away
    - i can't find my grandkids
    - our daughter was here a minute ago
    - there is a small boy all alone by the fountain
    - my son's gone
    - i don't see my girl anywhere
    - help my kid got lost
    - i can't find tommy he's only three
    - my niece never came out of the shop
    - i've been looking everywhere for my daughter
    - i've lost timmy
    - my wife and i can't find our little one
    - please my boy he's gone
    - she's missing she's wearing a pink dress
    - i have no idea where my son has got to
    - there's a wee girl crying for her mum
    - my grandchild has gone
    - we got split up from our daughter
    - i can't locate my child
    - my kid walked away and i can't spot him

- intent: emergency
  examples: |
    - my dad has fallen over and can't stand
    - she's turning blue
    - somebody's been hurt
    - please get a doctor
    - a guy just snatched my phone
    - he won't respond
    - my wife feels very unwell
    - the bin is burning
    - i need medical help
    - my mum's not well she's shaking
    - he can't talk and his face is drooping
    - a kid fell off the balcony
    - i'm having trouble breathing
    - they're beating him up
    - a woman has keeled over
    - my friend's having a panic attack
    - she's hurt
    - there's a man with a weapon
    - he's been knocked down
    - my son has cut his head open
    - i think he's dying
    - quick call a doctor
    - something's wrong with my husband
    - i'm going to be sick i feel awful
    - someone's stealing from that shop
    - i'm stuck in the elevator
    - my baby is not moving
    - we need the fire brigade

- intent: call_staff
  examples: |
    - can you get a staff member
    - i'd like to speak to a human
    - send security here
    - is there an actual person who can help
    - get the manager
    - can somebody come over
    - i need to talk to someone in charge
    - is there a security guard about
    - get me someone real
    - please call somebody

- intent: stop
  examples: |
    - stop for a sec
    - hold up
    - wait a moment please
    - please don't move
    - enough
    - stop stop
    - hang on hang on
    - not so fast
    - stop a second
    - wait a sec
    - hold on please
    - stay
    - you're too quick
    - cancel it

- intent: affirm
  examples: |
    - yes that would be nice
    - yeah please
    - okay sure
    - oh go on
    - yes i would
    - yes that's great
    - okay go on
    - sure let's do it
    - yeah alright

- intent: deny
  examples: |
    - no i'm okay
    - no i'll walk myself
    - nah thanks
    - not just now
    - no i'm alright thanks
    - no it's okay
    - not for now
    - i'd prefer not to

- intent: repeat
  examples: |
    - could you say that again
    - sorry i didn't hear
    - what was that again
    - repeat the way please
    - say it once more
    - i didn't catch the name
    - sorry can you repeat

- intent: greet
  examples: |
    - hey robot
    - hello hello
    - hi robot how's it going

- intent: goodbye
  examples: |
    - bye then
    - see you soon
    - that will be all
    - okay see you
    - bye and thanks

- intent: thank
  examples: |
    - thank you so much
    - cheers mate
    - thanks that helps
    - thanks a bunch
    - thank you that's great

- intent: chat/identity
  examples: |
    - are you an actual human
    - is there a guy talking through you
    - what's your name then
    - is this a real person
    - are you a computer

- intent: chat/help
  examples: |
    - what are you able to do
    - what can you tell me

- intent: chat/wellbeing
  examples: |
    - how are things

- intent: chat/joke
  examples: |
    - know any good jokes

- intent: chat/personal
  examples: |
    - do you have any hobbies

- intent: out_of_scope
  examples: |
    - what's the tallest building in the world
    - call my wife
    - how do i boil an egg
    - my son likes dinosaurs
    - who is winning the tennis
    - can you do my taxes
    - i told her to wait in the car
    - take this rubbish
    - my daughter is at university
    - we lost the match
    - is measles dangerous
    - who painted the mona lisa
    - my wife is a doctor
    - how do planes fly
    - i'm going to the beach tomorrow
    - the kids had a great time
    - what's a good name for a dog

- intent: chat/weather
  examples: |
    - is it cold outside

- intent: lost_property
  examples: |
    - i've lost my sunglasses
    - i can't find my purse
    - i left my jacket here yesterday
