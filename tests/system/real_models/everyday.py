"""A hundred short notes, and questions that share no telling word with their answers. All are model-written."""

OTHERS = """The dentist appointment is on the first Tuesday of March
My passport expires in 2031
The wifi router is behind the bookshelf
Sourdough needs twelve hours to rise
The staging database is backed up nightly
We chose PostgreSQL for the billing service
The cat eats twice a day
Rent is due on the third of each month
I take my coffee black
The spare key is with the neighbour
Tomatoes go in the greenhouse in April
The boiler was serviced in October
Our team retrospective is on Fridays
I am reading a history of Venice
The piano needs tuning
Use tabs in Makefiles
The tax return is filed in January
My sister lives in Lisbon
The recycling is collected on Thursdays
I wear size 43 shoes
The gym closes at ten
Release branches are cut every two weeks
The attic insulation is ten centimetres thick
Basil wilts in the cold
The library card renews each summer
My work laptop has 32 GB of memory
The printer takes cartridge 305
We watched a documentary about whales
The smoke alarm battery was changed in June
Chess club meets in the town hall
The API allows sixty requests a minute
Pancakes need two eggs and a cup of flour
The hallway is painted pale grey
I donate blood twice a year
The mortgage rate is fixed until 2029
Grandmother's ring is in the safe
The linter runs before each commit
Spanish lessons cost twenty euros
The tent sleeps three
Olive oil is cheaper at the market
The dishwasher filter clogs easily
Log files are kept for thirty days
My favourite composer is Sibelius
The fence needs two new posts
Get a new bulb for the porch lamp
The conference talk is twenty minutes long
Apples keep well in the cellar
The phone contract ends in August
Feature flags live in one YAML file
I learned to swim at seven
The sofa was delivered with a torn cover
Invoices are numbered by year
The telescope shows four moons of Jupiter
Water the orchid once a week
The pension plan matches five percent
The freezer holds six portions of soup
Design reviews need two approvals
The wedding is in a barn near the coast
I play bass in a cover band
Winter coats are stored under the bed
The cache expires after five minutes
Rice takes twice its volume of water
The museum is free on Sundays
My glasses prescription changed last year
The drill does not work on concrete
Customer emails are answered within a day
The bees made nine jars of honey
I keep a diary in a green notebook
The mattress has a ten year warranty
Docker images are built on merge
The lake freezes in February
Mum likes yellow roses
The electricity meter is in the basement
Our logo uses the typeface Futura
I ran a half marathon in two hours
The curtains are two metres long
Passwords are hashed with Argon2
The bakery sells rye bread on Saturdays
The insurance covers water damage
My nephew collects fossils
The guitar strings are light gauge
Quarterly goals are set in a shared document
The oven runs twenty degrees hot
We hiked the ridge in fog
The camera lens is 35 millimetres
Unit tests must not touch the network
Green tea steeps for two minutes
The gutter leaks above the kitchen
I vote by post
The puzzle has a thousand pieces
Domain names renew in November
The dog is afraid of fireworks
Knitting needles are in the blue tin
The budget for gifts is three hundred
The choir sings at Easter
Error messages name the next step
The compost needs turning monthly
My desk is 74 centimetres high
The novel's second draft is finished
Sunscreen is in the beach bag""".splitlines()

ANSWERS = {
    "how do I get to work": "I commute by bicycle",
    "which foods make me ill?": "I am allergic to peanuts and shellfish",
    "what car do we own?": "The family vehicle is a red Toyota hatchback",
    "trouble falling asleep": "Melatonin helps with my insomnia",
    "how much do I earn?": "My salary is 58,000 before tax",
}
