"""Find the other forms of a word, beyond those that FTS5's English stemmer folds together.

Forms are found when a question is asked, not when a note is indexed, so no note's language has to be guessed.
"""

from __future__ import annotations

# Left out are forms that are commoner as another word: bore, ground, left, lay, rose, wound.
_IRREGULAR = """
    arise arose arisen,awake awoke awoken,beat beaten,become became,begin began begun,bend bent,bite bitten,bleed bled,
    blow blew blown,break broke broken,breed bred,bring brought,build built,burn burnt,buy bought,catch caught,
    choose chose chosen,come came,deal dealt,dig dug,draw drew drawn,dream dreamt,drink drank drunk,drive drove driven,
    eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,flee fled,fly flew flown flies,
    forbid forbade forbidden,forget forgot forgotten,forgive forgave forgiven,freeze froze frozen,get got gotten,
    give gave given,go went gone goes,grow grew grown,hang hung,hear heard,hide hid hidden,hold held,keep kept,
    know knew known,lead led,learn learnt,lend lent,lose lost,make made,mean meant,meet met,pay paid,
    rebuild rebuilt,rewrite rewrote rewritten,ride rode ridden,ring rang rung,rise risen,run ran,say said,see saw seen,
    seek sought,sell sold,send sent,shake shook shaken,shoot shot,show shown,shrink shrank shrunk,sing sang sung,
    sink sank sunk,sit sat,sleep slept,slide slid,speak spoke spoken,spend spent,spin spun,stand stood,
    steal stole stolen,stick stuck,strike struck,swear swore sworn,sweep swept,swim swam swum,take took taken,
    teach taught,tear tore torn,tell told,think thought,throw threw thrown,understand understood,
    undergo underwent undergone,wake woke woken,wear wore worn,win won,withdraw withdrew withdrawn,write wrote written,
    die died dying,child children,person people,man men,woman women,foot feet,tooth teeth,mouse mice,wife wives,
    knife knives,shelf shelves,wolf wolves,half halves,index indices,matrix matrices,vertex vertices,
    analysis analyses,hypothesis hypotheses,criterion criteria,phenomenon phenomena,"""

# The longest endings come first, so that the first match removes the most.
_RUSSIAN_ENDINGS = """
    ировать ируется иваться ываться ениями аются яются ается яется иться аться яться ением ениях ениям овать ются
    ится ятся ется ение ения ении ению ений иями аешь яешь ями ами иях иям ием ией ого его ому ему ыми ими ать ять
    ить еть ает яет ают яют аем яем ует уют уем ишь ешь ите ете али ала ало или ила ило ена ено ены ия ие ии ию ий
    ья ье ьи ью ая яя ое ее ые ый ой ей ым им ом ем ам ям ах ях ых их ую юю ов ев ал ил ет ит ут ют ат ят ть аю
    а я о е ы и у ю ь й"""
_ENDINGS = ("ungen", "ern", "ung", "ten", "en", "er", "es", "em", "te", "st", "e", "n", "s", "t")
_SHORTEST_BASE = 4
_SHORTEST_ROOT = 3
_PARTICLES = (  # for each script: its first and last letters, its article, and the particles that it prefixes to words
    ("\u05d0", "\u05ea", "ה", "ה ו ב ל מ ש כ וה וב ול מה שה"),
    ("\u0621", "\u06d3", "ال", "ال و ب ل ف وال بال لل فال كال"),
)


def list_irregular_forms(word: str) -> list[str]:
    """Return the forms of an irregular English verb or noun, given any of them or a regular form such as `buying`."""
    bases = [word, word.removesuffix("s")]
    if word.endswith("ing"):
        bases += [word[:-3], word[:-3] + "e", word[:-4]]  # buying, writing, running
    for base in bases:
        if len(base) > 1 and base in _IRREGULAR:
            for group in _IRREGULAR.split(","):
                forms = group.split()
                # A regular ending is added only to the first form.
                if base in (forms if base == word else forms[:1]):
                    return forms
    return []


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u04ff"


def strip_russian_ending(word: str) -> str:
    if word.endswith(("ся", "сь")) and len(word) > 6 and word[-3] != "т":  # a reflexive verb
        word = word[:-2]
    fitting = (end for end in _RUSSIAN_ENDINGS.split() if word.endswith(end) and len(word) - len(end) >= 3)
    return word.removesuffix(next(fitting, ""))


def list_russian_bases(word: str) -> list[str]:
    """Return a Russian word's base, and any variant that loses or gains a vowel, as in заметка and заметок."""
    base = strip_russian_ending(word)
    if len(base) > 2 and base[-1] in "кц":
        if base[-2] in "ое" and len(base) > 3:
            return [base, base[:-2] + base[-1]]
        if base[-2] not in "аеиоуыюя":
            return [base, base[:-1] + "о" + base[-1], base[:-1] + "е" + base[-1]]
    return [base]


def strip_germanic_ending(word: str) -> str:
    """Remove an ending that German or a related language inflects with."""
    fitting = (end for end in _ENDINGS if word.endswith(end) and len(word) - len(end) >= _SHORTEST_BASE)
    return word.removesuffix(next(fitting, ""))


def list_inflections(word: str) -> list[str]:
    """Return the word and its base with each ending of German and related languages."""
    bases = [base for base in {word, strip_germanic_ending(word)} if len(base) >= _SHORTEST_BASE and base.isalpha()]
    return [base + end for base in bases for end in ("", *_ENDINGS)]


def list_particle_forms(word: str) -> list[str]:
    """Return an Arabic or Hebrew word by itself, and with each article or preposition that can be prefixed to it."""
    for first, last, article, particles in _PARTICLES:
        if first <= word[0] <= last:
            bare = word.removeprefix(article) if len(word) - len(article) >= _SHORTEST_ROOT else word
            return [particle + bare for particle in ["", *particles.split()]] if len(bare) >= _SHORTEST_ROOT else []
    return []
