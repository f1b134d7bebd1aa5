"""Words that shape a question and say nothing of its subject. They are written without accents, as the index is."""

from __future__ import annotations

from collections.abc import Sequence

ENGLISH = "english"
_LISTS = {
    ENGLISH: """a about above after again against all also am an and any anyone anything are aren as at be because been
        before being below between both but by can could couldn d did didn do does doesn doing don done down during each
        else ever exactly few for from further had hadn has hasn have haven having he her here hers herself him himself
        his how i if in into is isn it its itself just ll m many may me might more most much must my myself no nor not
        now of off on once only or other our ours ourselves out over own please re really s same shall she should
        shouldn so some someone something such t than that the their theirs them themselves then there these they this
        those through to too under until up us ve very was wasn we were weren what when where whether which while who
        whom whose why will with would wouldn you your yours yourself""",
    "german": """aber alle als also am an auch auf aus bei beim bin bis da dann das dass dem den denn der des die diese
        diesem diesen dieser dieses doch du durch ein eine einem einen einer eines er es etwas fur gibt habe haben hat
        hatte ich ihr im in ist kann konnen konnte man mein meine meinem meinen meiner mich mir mit muss nach nicht noch
        nur ob oder sein sich sie sind so soll sollte uber um und uns unser unsere vom von vor wann war waren warum was
        welche welchem welchen welcher welches wenn wer werden wie wir wird wo wurde wurden zu zum zur""",
    "french": """a au aux avec c ce ces cet cette comment d dans de des dois du elle en est et faire il ils j je l la le
        les leur m ma mais me mes mon n ne nous on ou par pas peut peux pour pourquoi puis qu quand que quel quelle
        quelles quels qui quoi s sa se ses son sont sur t un une vous y""",
    "spanish": """a al como con cual cuales cuando de del donde el ella en es esta este esto hay la las le lo los me mi
        mis no o para pero por puede puedo que quien se si sobre son su sus un una y yo""",
    "portuguese": """a ao as com como da das de do dos e em eu meu minha na nao nas no nos o onde os ou para pode por
        porque posso qual quais quando que quem sao se sobre um uma""",
    "russian": """а без бы был была были было быть в во вот все всех вы где да для до его ее если есть еще же за зачем и
        из или их к как какая какие каким каких какое какой когда кто ли меня мне мной могу мое моей может можно мои мой
        моя мы на над надо нам нас не нет но нужно о об он она они от по под почему при про с со так такое там то ты у
        уже чем что чтобы эта эти это этого этот я""",
}
# The words of asking, and the emptiest verbs. A note may be about one of them, so they count, but for less.
FRAMING = frozenset(
    """according based called consider considered describe described discuss discussed explain get give got happen
    happened help information kind kinds know known like likely made make mention mentioned need note notes possible
    recall regarding related remember remind said say show sort talk talked tell thing things think told type types
    use used want way ways""".split()  # noqa: SIM905
)
# The words of giving an agent work. A small brain cannot tell them from rare ones by counting.
EVERYDAY = frozenset(
    """add app best better branch bug build call change check class clean code command commit continue create data
    day debug delete error fail fast faster file find finish first fix function go good great help idea issue keep
    last line list look method move name new next ok okay old one open page part problem project put read refactor
    remove rename result review right run script see set start step stop sure take test thank thanks time try two
    update value well work write wrong yes""".split()  # noqa: SIM905
)
# Pairs, as unspaced text is searched by pairs.
_UNSPACED = frozenset(
    """什么 怎么 如何 为什 哪些 哪里 是否 可以 一个 这个 那个 我们 怎样 何で
    어떻 떻게 무엇 니까 니다 나요 습니 입니 인가 가요 하는 에서""".split()  # noqa: SIM905
)


def of_english() -> frozenset[str]:
    return frozenset(_LISTS[ENGLISH].split())


def detect_stopwords(words: Sequence[str]) -> tuple[str | None, frozenset[str]]:
    """Return the language that a question's small words suggest, if any, and its stopwords."""
    present = frozenset(words)
    found = {language: present.intersection(text.split()) for language, text in _LISTS.items()}
    # One such word is too little to go on: "die", "son" and "pour" are English too.
    plausible = [name for name in found if len(found[name]) > (name not in (ENGLISH, "russian"))]
    language = max(plausible, key=lambda name: len(found[name]), default=None)
    return language, (found[language] if language else frozenset()) | found["russian"] | (present & _UNSPACED)
