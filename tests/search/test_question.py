"""What people really type."""

import json
import random
import unicodedata

import pytest

from notes.in_process import printed, printed_json
from secondbrain import RELEVANT, LimitError
from support import paths, write

OTHER = {"Garden": "The tomatoes need water every morning.", "Trip": "We flew to Lisbon in spring."}


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("O'Neil owns pay-api v3.1", "O'Neil's pay-api v3.1?"),
        ("O’Neil owns it", "o'neil"),
        ("Retainer renews in May", "when exactly does the retainer renew"),
        ("Retainer renews in May", "May"),
        ("To be or not to be", "to be or not to be"),
        ("Ask IT for a laptop", "what does IT do"),
        ("Anna bought a kayak", "who was buying"),
        ("The children went swimming", "child"),
        ("Never push with --force", "--force"),
        ("Careful with rm -rf", "-rf"),
        ("Runs on node.js", "node.js"),
        ("Runs on NodeJS", "node.js"),
        ("Runs on node.js", "NodeJS"),
        ("Call get_user_name first", "getUserName"),
        ("Call getUserName first", "get_user_name"),
        ("Call getUserName first", "getusername"),
        ("Call getUserName first", "user name"),
        ("Start the HTTPServer", "server"),
        ("Written in JavaScript", "javascript"),
        ("Meet at the café", "cafe"),
        ("Meet at the cafe", "CAFÉ"),
        (unicodedata.normalize("NFD", "Un résumé de 한국어"), "한국어"),
        ("A trip to Łódź", "lodz"),
        ("The ﬁnal oﬀer", "final offer"),
        ("Ｗｉｄｅ letters", "wide"),
        ("下周提交预算报告", "预算"),
        ("下周提交预算报告", "什么时候提交预算？"),
        ("来週の会議は延期", "会議"),
        ("来週の会議は延期", "会議はいつですか"),
        ("我的猫很可爱", "猫"),
        ("我有一只猫", "猫"),
        ("使用Python开发", "python"),
        ("다음 주 회의는 연기되었습니다", "회의"),
        ("예산 보고서", "보고서를"),
        ("ฉันชอบกินข้าวผัด", "ข้าวผัด"),
        ("कल बजट बैठक है", "बैठक"),
        ("Мы обсудили новые заметки", "заметка"),
        ("Список заметок", "заметками"),
        ("Ёлка стоит в углу", "елки"),
        ("Die Rechnungen sind bezahlt", "Rechnung"),
        ("Zwei Häuser am See", "Haus"),
        ("Eine kurze Notiz", "Notizen"),
        ("اجتماع مع أحمد غدا", "احمد"),
        ("ناقشنا الميزانية أمس", "ميزانيه"),
        ("كتبت لأحمد", "أحمد"),
        ("דיברנו על התקציב", "תקציב"),
        ("Er wohnt in der Straße", "strasse"),
        ("Die Paketverwaltung ist neu", "wo ist das Paket"),
    ],
)
def test_a_note_is_found_first_and_the_match_is_marked(find, brain, text, query):
    assert find({"Wanted": text, **OTHER})(query)[0] == "Wanted"
    page = brain.search(query)
    assert page.results[0].highlights
    assert page.warnings == []  # found outright, with no guess


SPELLINGS = [
    "أحمد احمد إحمد أَحْمَد أحـــمد",
    "مدرسة مدرسه",
    "مستشفى مستشفي",
    "مسؤول مسوول",
    "کیک كيك",
    "خانۀ خانه",
    "שָׁלוֹם שלום שלומ",
    "ΟΔΟΣ οδός οδοσ",
    "ёлка елка",
    "ґанок ганок",
    "п’ять п'ять пʼять",
    "İstanbul istanbul ISTANBUL",
    "ışık isik IŞIK",
    "Đường duong",
    "hoà hòa",
    "हिन्दी हिंदी",
    "ज़मीन जमीन",
    "हँसी हंसी",
    "അവൻ അവന്\u200d",
    "ශ්\u200dරී ශ්රී",
    "น้ำตก น\u0e4d\u0e49\u0e32ตก",
    "แมว เเมว",
    "ガラス ｶﾞﾗｽ がらす",
    "ヴァイオリン バイオリン",
    "資料庫 资料库",
    "裏面 裡面 里面",
    "頭髮 头发",
    "乾淨 干净",
    "ＡＢＣ abc",
    "cœur coeur",
    "4217 ٤٢١٧ ۴۲۱۷ ४२१७ ๔๒๑๗ ４２１７",
    "Straße strasse STRAẞE",
    "Müller Mueller",
    "Müller Muller",
    "Århus Aarhus",
    "Größe Groesse",
    "ĳsje ijsje",
    "می\u200cخواهم میخواهم",
    "צה״ל צהל",
]


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_each_spelling_finds_and_marks_the_others(brain, vault, spellings):
    written = {f"{number}.md": spelling for number, spelling in enumerate(spellings.split())}
    for path, spelling in written.items():
        write(vault, path, f"Maß zero {spelling} omega")
    for query in written.values():
        page = brain.search(query)
        assert (sorted(paths(page)), page.warnings) == (sorted(written), []), query
        for hit in page.results:
            starts, ends = zip(*hit.highlights, strict=True)
            assert (hit.snippet[: min(starts)], hit.snippet[max(ends) :]) == ("Maß zero ", " omega"), query
        assert brain.search(f'zero -"{query}"').results == [], query
        assert sorted(paths(brain.search(f'"zero {query} omega"'))) == sorted(written), query


def test_english_words_are_not_taken_for_german_spellings(find):
    search = find({"Pot": "the pot is blu", "Poet": "the poet is blue"})
    assert search("poet") == search('"the poet"') == search("blue") == ["Poet"]
    assert search("pot -poet") == ["Pot"]


def test_symbols_tell_languages_apart(find):
    search = find({"One": "Notes on C++ templates", "Two": "Notes on C# generics", "Vitamin C": "Take vitamin C daily"})
    assert search("C++") == ["One"]
    assert search("is c# good?") == ["Two"]
    assert search("vitamin C")[0] == "Vitamin C"


@pytest.mark.parametrize(
    "query", ['"', "AND", "*", "foo:bar", "(", "", " ", "-", '-""', "NEAR(a b)", "^x", "\0", "\udcff"]
)
def test_syntax_is_only_text(find, query):
    assert find(OTHER)(query) == []


@pytest.mark.parametrize("queries", [60, pytest.param(400, marks=pytest.mark.slow)])
def test_no_query_is_an_error(find, queries):
    search = find({"Mixed": 'C++ and 预算 in Москва, pay-api AND "quotes" on 2023-05-08', **OTHER})
    bits = [
        *"\"'-*():^+#._/ \n“«́ßİ🙂",
        "预",
        "算",
        "の",
        "C",
        "AND",
        "pay",
        "Моск",
        "May",
        "31",
        "2023",
        "last ",
        "week",
        " ",
    ]
    rng = random.Random(1)
    found = [search("".join(rng.choices(bits, k=rng.randint(1, 12)))) for _ in range(queries)]
    assert {title for titles in found for title in titles} >= {"Mixed"}


def test_a_query_past_the_limit_is_refused(find):
    with pytest.raises(LimitError, match="10,000"):
        find(OTHER)("word " * 2001)


@pytest.mark.parametrize("quotes", ['""', "“”", "«»"])
def test_a_phrase_must_be_there(find, quotes):
    search = find(
        {"Exact": "The red wine was good.", "Apart": "The wine was red.", "Han": "提交预算报告", "Split": "报告预算"}
    )
    assert search(f"{quotes[0]}red wine{quotes[1]} good") == ["Exact"]
    assert search(f"{quotes[0]}预算报告{quotes[1]}") == ["Han"]


def test_a_minus_excludes_a_word_or_a_phrase(find):
    search = find({"Pie": "apple pie recipe", "Phone": "apple phone with pay-api", "Tart": "pie of apple"})
    assert search("apple -pie") == ["Phone"]
    assert sorted(search('apple -"apple pie"')) == ["Phone", "Tart"]
    assert sorted(search("apple -pay-api")) == ["Pie", "Tart"]
    assert search("apple pay-api")[0] == "Phone"


def test_options_and_exclusions_pass_through_the_command_line(find, vault):
    find({"Git": "never push --force", "Door": "push the door"})
    for words, title in ((["--force"], "Git"), (["push --force"], "Git"), (["push", "-force"], "Door")):
        assert printed_json("--bundle", vault, "search", *words)["results"][0]["title"] == title


@pytest.mark.parametrize("query", ["kuberntes", "kuebrnetes", "kuber", "configurati", "бюджте"])
def test_a_slip_or_an_unfinished_word_is_guessed_and_said_so(find, brain, query):
    assert find({"Wanted": "Kubernetes configuration, и бюджет", **OTHER})(query) == ["Wanted"]
    assert brain.search(query).warnings == [f'No note has "{query}", so words like it were searched for.']


def test_a_word_that_exists_is_not_taken_for_a_slip(find):
    search = find({"Form": "Fill in the form", "Farm": "Visit the farm", "Corner": "At the corner"})
    assert search("form") == ["Form"]
    assert search("visit firm") == ["Farm"]


def test_a_guess_shows_nothing_of_a_private_note(find, brain):
    find({"Secret": "#private xylophone", **OTHER})
    page = brain.search("xylophnoe")
    assert page.results == []
    assert "xylophone" not in " ".join(page.warnings)


@pytest.mark.parametrize("notes", [12, pytest.param(300, marks=pytest.mark.slow)])
def test_many_long_notes_give_a_small_answer_and_a_way_to_read_on(find, vault, notes):
    find({f"Report {number}": f"filler{number} text. " * 1700 + "The audit is due." for number in range(notes)})
    output = printed("--bundle", vault, "search", "audit", "--json")
    page = json.loads(output)
    assert len(output) < 8000
    assert page["next_offset"] == 10
    assert all("audit" in hit["snippet"] for hit in page["results"])


@pytest.mark.parametrize("query", ["tar -xzf", "how do I use find -name here?"])
def test_an_option_that_a_note_spells_out_excludes_nothing(find, query):
    assert find({"Shell": "Unpack with tar -xzf, then find . -name x", **OTHER})(query) == ["Shell"]


def test_a_korean_noun_is_found_with_another_particle(find):
    assert find({"Day": "집에 갔다. 책을 읽었다.", **OTHER})("책이") == ["Day"]


def test_a_russian_word_beats_others_that_begin_like_it(find):
    search = find({"Domain": "Домен истекает. Домашнее задание", "House": "Отец купил новый дом"})
    assert search("дом")[0] == search("отца")[0] == "House"


def test_a_compound_is_found_by_its_last_part(find):
    assert find({"Flat": "Der Mietvertrag endet.", **OTHER})("Vertrag") == ["Flat"]


def test_a_guess_is_not_offered_as_relevant(find):
    search = find({"Walk": "It takes an hour.", **OTHER})
    assert (search("taxes"), search("taxes", min_score=RELEVANT)) == (["Walk"], [])


@pytest.mark.parametrize(
    "text", ["a" * 64 + "\n" + "a " * 11, "a#1" * 100_000, "a" + "\u0316\u0301" * 200_000, "# " + "a " * 9000], ids=len
)
def test_text_that_makes_patterns_backtrack_is_indexed_and_searched(find, brain, text):
    assert find({"Odd": f"{text} b"})("a-a-a-a-a-a-a-a-a-a-a-b") == ["Odd"]
    assert len(brain.search("b").results[0].heading or "") <= 200
