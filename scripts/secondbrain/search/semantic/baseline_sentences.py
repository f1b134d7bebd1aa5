"""Sentences about nothing in particular, embedded once for each model.

Models differ in how alike unrelated texts seem to them: 0.1 for one and 0.75 for another. How near a question comes
to these sentences shows what chance looks like, even in a brain of one note.
"""

SENTENCES = """The lighthouse was repainted after the winter storms.
Copper conducts heat better than steel does.
She moved her bishop and offered a draw.
The invoice lists three items and a small discount.
Owls swallow their prey whole.
A second edition came out with a longer preface.
The function returns an empty list when nothing matches.
Simmer the lentils until they are soft, then add salt.
We agreed to postpone the vote until spring.
The glacier has retreated two kilometres in a century.
He tuned the cello before the rehearsal.
My neighbour collects old postage stamps.
The treaty ended a long dispute over the border.
A prime number has exactly two divisors.
The patient's fever fell on the third day.
I thought the ending of the film was rushed.
Tulip bulbs are planted in autumn.
The server was restarted to apply a patch.
Interest on the loan is fixed for five years.
The goalkeeper saved a penalty in extra time.
Wool shrinks if it is washed too hot.
Saturn's rings are mostly ice.
The children built a fort out of cushions.
The court dismissed the appeal.
Thanks, that sounds good to me!
The kiln must cool overnight before it is opened.
Verbs come last in many languages.
The survey had four hundred replies.
A leaking tap often needs only a new washer.
The monks copied manuscripts by candlelight.
Coral reefs shelter a quarter of marine species.
The new logo uses a darker shade of green.""".splitlines()
