version: "3.1"

# Model-written and model-labelled after the training data was frozen. Never tune on these.
nlu:
- intent: find_place
  examples: |
    - hi could you tell me where [Sole Harbour](shop) is please
    - i'm trying to find [Whisker World](shop)
    - where abouts is [Nuts and Bolts](shop)
    - do you know how to get to [Willow Wardrobe](shop)
    - which floor would [Moonlight Lace](shop) be on
    - is there a [Scent Garden](shop) in this place
    - my sister said to meet her at [Café Mirabel](shop)
    - erm where's [Parcel Point](shop) gone
    - i need directions to [Little Acorns](shop)
    - how far away is [Ferryman Bank](shop)
    - we can't find [Lucky Strike Alley](shop)
    - point me to [Squeeze Box](shop)
    - where are the nearest [restrooms](category)
    - quick where's the [loo](category)
    - my granddaughter needs a [toilet](category)
    - are there any [accessible toilets](category)
    - is there a [lift](category) anywhere near
    - i'm looking for the [escalator](category)
    - where can i find an [ATM](category)
    - how do i get back to the [car park](category)
    - could you direct us to the [baby changing room](category)
    - does the mall have a [prayer room](category)
    - i'm after the [help desk](category)
    - have you got a [chemist](category) here
    - is there a decent [coffee shop](category) around
    - where would the [newsagent](category) be
    - any [sports shops](category) in the centre
    - i need to find a [dry cleaner](category)
    - is there an [Italian restaurant](category)
    - we're looking for a [pub](category)
    - can you tell me if there's a [travel agent](category)
    - closest [supermarket](category) to here
    - i need a [phone case](product)
    - where can i get some [paracetamol](product)
    - i want to buy a [teddy bear](product)
    - who does [bubble tea](product)
    - i could do with some [noodles](product)
    - does anyone here sell [yoga mats](product)
    - we need [cat food](product)
    - i'm looking for [earrings](product) for my mum
    - where do i go for [contact lenses](product)
    - i'd like to get a [birthday cake](product)
    - uh somewhere that sells [notebooks](product)
    - my husband wants a [tie](product)
    - where's the best place to buy [jackets](product)
    - can i get a [SIM card](product) somewhere
    - i fancy a [burrito](product)
    - i'm absolutely [starving](product:food)
    - is there somewhere we could [eat](product:food)
    - i have to get some [toothpaste](product)
    - which shops have [video games](product)
    - need some [roses](product) for tonight

- intent: lost_property
  examples: |
    - i've gone and lost my purse
    - i think i left my umbrella in the food hall
    - i can't find my handbag
    - has anybody handed in some glasses
    - i found this phone on the floor
    - my son lost his cap
    - i dropped my keys somewhere

- intent: ask_way
  examples: |
    - okay and how do i get to it
    - where exactly is it
    - is that very far
    - what floor's that on
    - could you just tell me the way there
    - which way should i walk
    - is it on the ground floor
    - how long would it take to walk
    - can i get directions
    - so where's that then
    - is it far to go
    - how do we find it

- intent: step_free
  examples: |
    - i can't take the stairs
    - is there a way with no escalators
    - we have a pushchair with us
    - i'm using a wheelchair
    - i'd like a step free way please
    - my mum can't manage the escalator
    - can we get there without any steps
    - i need an accessible way
    - stairs are no good for me
    - we're pushing a pram
    - i'd rather use the lift
    - is that route okay for a wheelchair

- intent: another
  examples: |
    - is there another one nearby
    - are there any others
    - do you know another
    - anywhere else at all
    - what other choices are there
    - i've been to that one
    - they didn't have any
    - not there somewhere else
    - got a different one
    - is there a nearer one
    - any other [cafes](category)
    - where else sells [socks](product)
    - what else do you suggest
    - is that the only place

- intent: guide
  examples: |
    - could you take me there please
    - yes lead the way
    - can you walk me over there
    - please take us to it
    - guide me there please
    - would you show us the way
    - i'd like you to take me there
    - okay i'll follow you
    - can you come with us
    - go on lead us there
    - let's go then
    - bring us there
    - take me to [Cocoa Cabin](shop)
    - can you guide me to the [toilets](category)
    - please walk me to [Spoke House](shop)
    - lead us to the [exit](category) please
    - take us to the [play area](category)
    - could you escort me to the [taxi rank](category)
    - show me the way to the [cinema](category)
    - i want you to bring me to [Velvet Glow](shop)
    - take me to the nearest [cafe](category)
    - um take me to the [lifts](category) please

- intent: inform
  examples: |
    - [Curious Crow](shop)
    - [Byte Barn](shop) please
    - the [post office](category)
    - what about [Summit Trail](shop)
    - and the [barber](category)
    - how about [Paper Crane](shop)
    - um the [food court](category)
    - [perfume](product)
    - i meant [Swift Feet](shop)
    - a [florist](category)
    - and what about the [supermarket](category)
    - [chocolates](product) please

- intent: ask_hours
  examples: |
    - what time does the mall shut tonight
    - when do you open on sunday
    - how late are the shops open
    - are you open on saturdays
    - what are the centre's opening hours
    - when does that close
    - is it still open now
    - what time do they open tomorrow
    - are they closed on mondays
    - when does [Fixit Fox](shop) shut
    - is [Green Fork](shop) open today
    - what time does [Still Waters](shop) open
    - what are the hours at [Harvest Basket](shop)
    - is the [pharmacy](category) still open
    - how late is the [gym](category) open
    - when does the [post office](category) close on saturday
    - do you know when the [bank](category) opens
    - till when is the [cinema](category) open
    - how long have i got before you close
    - has [Golden Crust](shop) opened yet

- intent: ask_offers
  examples: |
    - are there any deals on today
    - what offers have you got
    - is anyone having a sale
    - any special discounts right now
    - i'm after some bargains
    - what's on offer
    - do they have any deals on
    - are there promotions this week
    - any offers at [Burger Barge](shop)
    - does [Tumble Toys](shop) have any discounts
    - is there a sale at [Marlow and Finch](shop)
    - any deals on [boots](product)
    - is the [shoe shop](category) having a sale
    - anything half price today

- intent: ask_time
  examples: |
    - can you tell me what time it is
    - what's the time at the moment
    - have you got the time
    - sorry what time is it now
    - what date is it today
    - do you know what day it is
    - what time have you got

- intent: ask_position
  examples: |
    - where are we now
    - which floor am i on at the moment
    - i'm not sure where i am
    - what level is this
    - can you tell me where i am
    - we seem to be lost
    - what's this mall called

- intent: lost_child
  examples: |
    - i can't find my little boy
    - my daughter's missing
    - please help i've lost my granddaughter
    - we don't know where our son is
    - my four year old has wandered away
    - i can't see my children anywhere
    - he was holding my hand and now he's gone
    - there's a little girl here who's lost her mum
    - have you seen my son he's wearing a blue top
    - my kid isn't with me i don't know where he is
    - our toddler has disappeared
    - i haven't been able to find my daughter
    - i can't find my mum
    - a young boy is on his own and he's crying
    - my son was here just now and i can't find him
    - i think someone has taken my baby

- intent: emergency
  examples: |
    - my wife isn't breathing
    - he won't wake up
    - somebody has fainted over here
    - call an ambulance quickly
    - there's smoke coming from the kitchen
    - my dad's got bad chest pain
    - a woman fell and she's bleeding
    - we need a doctor right away
    - she's having a seizure
    - it's an emergency please help
    - someone just stole my wallet
    - there's a man waving a knife
    - my little girl can't breathe properly
    - i feel like i'm going to faint
    - an old man is on the floor and he isn't moving
    - people are fighting by the entrance
    - my friend has hurt her leg badly
    - please phone the police

- intent: call_staff
  examples: |
    - can you call a member of staff please
    - i'd like to speak to a real person
    - get security over here
    - is there somebody i could speak with
    - i need to see the manager
    - please send someone to help me
    - can i talk to a human instead
    - someone's spilled a drink can you tell the staff
    - could you get an employee
    - i want a person not a machine

- intent: stop
  examples: |
    - stop right now
    - please stop moving
    - wait a moment
    - hold on a sec
    - okay stop
    - stop i need a break
    - hang on please
    - slow down a bit
    - can we stop here
    - don't go any farther
    - wait wait stop
    - cancel this please
    - stop there
    - whoa hold on

- intent: affirm
  examples: |
    - yes please do
    - yeah that would be great
    - sure go ahead
    - okay yes please
    - yep that's right
    - yes thank you very much
    - all right go on
    - oh that would be lovely
    - yeah sounds good
    - yes if you don't mind

- intent: deny
  examples: |
    - no thanks i'll find it
    - no that's fine
    - nah i'm good
    - not right now thanks
    - no i can get there myself
    - no need thank you
    - i don't think i need that
    - no we're fine
    - maybe another time
    - no i'd rather not

- intent: repeat
  examples: |
    - can you say that one more time
    - sorry i didn't catch that
    - repeat that for me please
    - what was that sorry
    - could you tell me again
    - i didn't hear what you said
    - say again please
    - please repeat the directions
    - one more time please

- intent: greet
  examples: |
    - hello there robot
    - hi good morning
    - hey hey
    - good afternoon robot
    - oh hi there
    - hiya robot

- intent: goodbye
  examples: |
    - okay goodbye
    - bye see you later
    - that's all for now
    - we're going now bye
    - have a lovely day
    - right i'm off then

- intent: thank
  examples: |
    - thank you ever so much
    - thanks for that
    - great thank you
    - thanks you've been very helpful
    - cheers robot
    - lovely thanks

- intent: chat/identity
  examples: |
    - are you a real human
    - am i talking to a robot
    - is there a person controlling you
    - what is your name
    - you're a machine right

- intent: chat/help
  examples: |
    - what things can you do
    - can you help me please

- intent: chat/wellbeing
  examples: |
    - how are you doing
    - how's your day going

- intent: chat/personal
  examples: |
    - how old are you then
    - do you like working here

- intent: chat/privacy
  examples: |
    - are you recording this

- intent: chat/joke
  examples: |
    - can you tell me a joke

- intent: chat/praise
  examples: |
    - you're really clever

- intent: chat/complaint
  examples: |
    - you're completely useless

- intent: chat/weather
  examples: |
    - is it raining out there

- intent: out_of_scope
  examples: |
    - what's the capital of australia
    - who won the league last year
    - play me a song
    - set a reminder for tomorrow
    - how do i make lasagne
    - my daughter plays the violin
    - call my brother
    - what's seven plus fifteen
    - i told him we'd be home by six
    - why is the sea salty
    - can you book me a hotel
    - he doesn't like mushrooms
