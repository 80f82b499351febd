import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.config import FlawSettings
from qwsync.core.question import Context, Question
from qwsync.core.report import Results
from qwsync.core.rules.flaws import FLAW_RULES
from qwsync.decisions import Decisions
from qwsync.screens.flaws.numbers import with_sorted_numbers
from qwsync.screens.flaws.screen import CHECKS, find_flags, screen_flaws

FIND = {check.rule.id: check.find for check in CHECKS}
CONTRADICTS = "key_contradicts_explanation"
TREES = "oak|elm|ash"

# Stem, choices with the key first, and the words that the rule quotes (None: it must keep quiet).
CASES = {
    "all_of_the_above": [
        ("?", f"{TREES}|All of the above.", "All of the above."),
        ("?", f"{TREES}|all of these answers are correct", "all of these"),
        ("?", f"{TREES}|A, B and C", "A, B and C"),
        ("?", f"{TREES}|D) All of the aforementioned", "aforementioned"),
        ("?", f"{TREES}|Every one of these", "Every one"),
        ("?", f"{TREES}|It does all of the above", "all of the above"),
        ("?", f"{TREES}|All of the students|All Quiet|all above average", None),
    ],
    "none_of_the_above": [
        ("?", f"{TREES}|None", "None"),
        ("?", f"{TREES}|The correct answer is not listed", "not listed"),
        ("?", f"{TREES}|e. None of the other three", "None"),
        ("?", f"{TREES}|Neither of these", "Neither"),
        ("?", f"{TREES}|None of the options listed", "None"),
        ("?", f"{TREES}|None of the cells divide|No", None),
    ],
    "combined_choices": [
        ("?", "I only|I and III only", "I and III only"),
        ("?", f"{TREES}|A and B", "A and B"),
        ("?", "I only|II and III, but not I", "but not I"),
        ("?", "Both hold|Statement 1 is true, statement 2 is false", "Statement 1"),
        ("?", "True, False|False, False", "True, False"),
        ("Which hold? 1. Oaks grow. 2. Elms fly.", "1|1 and 2", "1 and 2"),
        ("?", "Speed only|Wavelength only|Both speed and wavelength", "Both speed"),
        ("Which order?", "cell, organ, body|organ, cell, body|body, organ, cell", None),
        ("?", "Both black and white|Red|Green", None),
        ("What are the roots?", "2 and 3|1 and 6", None),
        ("Which vitamins dissolve in fat?", "A and D|B and C", None),
    ],
    "longest_key": [
        ("?", f"{'k' * 30}|{'w' * 20}", "kkk"),
        ("?", f"{'k' * 90}|{'w' * 80}|{'w' * 60}", "kkk"),
        ("?", f"{'k' * 200}|{'w' * 180}|{'w' * 170}", None),
        ("?", f"{'k' * 90}|{'w' * 91}|w", None),
        ("?", f"{'k' * 32}|{'w' * 22}", None),
        ("?", f"{'k' * 12}|www", None),
    ],
    "absolute_term": [
        ("?", "It floats|It never sinks", "never"),
        ("?", "It floats|It definitely sinks", "definitely"),
        ("?", "It floats|It does not always sink", None),
        ("?", "Always|Sometimes|Never", None),
        ("?", "It always floats|It always sinks", None),
        ("?", "every 4 years|every other week|yearly", None),
        ("?", "Never Let Me Go|an all-rounder|up all night|All of the above", None),
    ],
    "vague_term": [
        ("?", "It usually floats|It sinks", "usually"),
        ("?", "It normally floats|It sinks", "normally"),
        ("?", "Some Like It Hot|count how many|handsome", None),
    ],
    "negative_stem": [
        ("Which is NOT a tree?", TREES, "NOT"),
        ("All are trees except:", TREES, "except"),
        ("Which isn’t a tree? Think twice.", TREES, "isn’t"),
        ("True or false? Oaks do not flower.", "True|False", "not"),
        ("Which Is Not A Tree?", TREES, "Not"),
        ("Which of these pairs is wrong?", TREES, "is wrong"),
        ("Which is the least effective shade?", TREES, "least"),
        ("He planted all but which of these?", TREES, "all but which"),
        ("Select the one that is not a tree. Take your time.", TREES, "not"),
        ("Oaks grow slowly. They do not need care.", "So plant one|So fell it", None),
        ("Who sang Don't Stop Me Now?", TREES, None),
        ("Who sang 'we are not alone'?", TREES, None),
        ("Which has AT LEAST three leaves?", TREES, None),
        ("What does a NOT gate do with a false friend?", TREES, None),
        ("Why do firs not shed?", TREES, None),
        ("It is not tall. Which tree is it?", TREES, None),
        ("If it does not rain, which tree lives?", TREES, None),
        ('Who sang "we are not alone"?', TREES, None),
        ("True or false: oaks are trees.", "True|False", None),
    ],
    "fill_in_blank": [
        ("Acorns grow on ____ trees.", TREES, "____"),
        ("中国的首都是（ ）。", "北京|上海", "（ ）"),
        ("Acorns grow on ... trees.", TREES, "..."),
        ("Acorns grow on ----- trees.", TREES, "-----"),
        ("Acorns grow on (  ).", TREES, "( )"),
        ("What does the _ character mean in f() for 1, 2, ... n?", TREES, None),
        ("What do x_1 and __init__ mean?", TREES, None),
    ],
    "unordered_numbers": [
        ("?", "2 hours|1 hour|3 hours", "2 hours"),
        ("?", "about 1/2|about 1/4|about 3/4", "1/4"),
        ("?", "Two feet|One foot|Twenty feet", "Two feet"),
        ("?", "About 10-20%|about 0-10%|About 20-30%", "10-20%"),
        ("?", "Rs.200|Rs. 100|Rs 300", "Rs.200"),
        ("?", "$900|$1,000|$2 million", None),
        ("?", "3|0.5|−2|none", None),
        ("?", "500 m|2 km|30 cm", None),
    ],
    "stem_word_in_key": [
        ("What do glaciers carve?", "glacier valleys|dunes", "glacier"),
        ("What do glaciers carve?", "glacier valleys|glacier dunes", None),
    ],
    "key_in_stem": [
        ("Which river feeds the Nile delta?", "The Nile|The Congo", "The Nile"),
        ("北京大学在哪个城市？", "北京|上海", "北京"),
        ("Is the Nile or the Congo longer?", "Nile|Congo", None),
        ("It pulls with 0.8 N. The push is", "0.8 N|less than 0.8 N", None),
        ("Who painted the Parisian scene?", "Paris|Rome", None),
        ("What is 2 times 1?", "2|3", None),
    ],
    "article_cue": [
        ("Acorns grow on an ____.", "oak|birch", "an birch"),
        ("A sundial shows an", "hour|union", "an union"),
        ("Acorns grow on a/an", "oak|birch", None),
        ("Acorns grow on a or an", "oak|birch", None),
        ("Acorns grow on an", "oak|elm|none of these", None),
        ("Which is rich in vitamin A?", "carrot|egg", None),
    ],
    "equivalent_choices": [
        ("?", "0.5|1/2|2", "0.5 = 1/2"),
        ("?", "1,000|1000", "1,000 = 1000"),
        ("?", "1½ kg|1.50 kg", "1½ kg"),
        ("?", "25%|0.25", "25%"),
        ("?", "twenty percent|20%", "20%"),
        ("What does print(4/2) show?", "2.0|2", None),
        ("?", "Two Pac|2Pac", None),
        ("?", "oak|elm|oak", "oak = oak"),
        ("?", "5 mW|5 MW|5|-5|005|1/0|AA|Aa", None),
        ("Which is in lowest terms?", "1/2|2/4", None),
    ],
    "order_dependent": [
        ("?", f"{TREES}|Both A and C", "Both A and C"),
        ("?", f"{TREES}|Two of the above", "the above"),
        ("?", f"{TREES}|All except B", "except B"),
        ("Which blood groups?", "A|B|A and B|O", None),
        ("?", f"{TREES}|Vitamins A and C", None),
        ("Rods A, B and C are heated. Which bend?", "the long|the short|A and B", None),
        ("?", "the air above|all above the line", None),
    ],
    "time_bound": [
        ("Who is currently the tallest player?", TREES, "currently"),
        ("Which is the best-selling album to date?", TREES, "to date"),
        ("Who is the current prime minister?", TREES, "current prime minister"),
        ("Who is the present Secretary-General?", TREES, "present"),
        ("What is the current capital of Burundi?", TREES, "current capital"),
        ("Who won the cup last year?", TREES, "last year"),
        ("As of 2020, which is the latest model?", TREES, None),
        ("The market is currently calm. What raises prices?", TREES, None),
        ("When does the sun set latest in the day?", TREES, None),
        ("Mozart was born in this year.", TREES, None),
        ("What is the current in the wire?", TREES, None),
        ("Which method is used to date bones?", TREES, None),
    ],
    "mojibake": [
        ("Where is the cafÃ©?", TREES, "cafÃ©"),
        ("?", "â€œoak|elm", "â€œ"),
        ("?", "o\ufffdk|elm", "\ufffd"),
        ("„Fuß“, «\xa0été\xa0», “IRMÃ”, SÃO, „Ä“ und café…”", TREES, None),
    ],
}


def question(stem, choices, lang="en", **fields):
    return Question("1", stem, tuple(choices.split("|")), 0, lang=lang, **fields)


def screen(*questions, off=()):
    results = Results()
    screen_flaws(questions, FlawSettings(off=off), Decisions(), results)
    return results


def test_every_rule_has_a_check_and_cases():
    assert {rule.id for rule in FLAW_RULES} == set(FIND) == {CONTRADICTS, *CASES}
    errors = [rule.id for rule in FLAW_RULES if rule.severity == "error"]
    assert errors == [CONTRADICTS, "equivalent_choices", "mojibake"]


@pytest.mark.parametrize(
    ("rule_id", "stem", "choices", "quoted"),
    [(rule_id, *case) for rule_id, cases in CASES.items() for case in cases],
)
def test_rule(rule_id, stem, choices, quoted):
    results = screen(question(stem, choices))
    messages = [finding.message for finding in results.findings if finding.rule == rule_id]
    assert results.metrics[f"flaw.{rule_id}"] == len(messages) == (quoted is not None), messages
    assert all(quoted in message.rpartition(": “")[2] for message in messages)


@pytest.mark.parametrize(
    ("choices", "same_in"),
    [
        ("0,5|1/2", {"de", None}),
        ("1.000|1000", {"de"}),
        ("1,000|1000", {"en", "zh"}),
        ("1.000|1", {"en", "zh"}),
    ],
)
def test_numbers_are_read_as_their_language_writes_them(choices, same_in):
    languages = ("en", "de", "zh", None)
    found = {lang for lang in languages if FIND["equivalent_choices"](question("?", choices, lang))}
    assert found == same_in


@pytest.mark.parametrize("text", ["é", "Größe", "it’s", "Москва", "北京", "Łódź", "5 °C", "→"])
def test_any_script_is_caught_when_misread_and_passes_when_not(text):
    misread = "".join(
        bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode()
    )
    assert FIND["mojibake"](question("?", TREES, explanation=misread))
    assert FIND["mojibake"](question(text, TREES)) is None


def test_rules_that_cannot_run_say_why():
    german = question("Was ist not ein Baum: ___?", "3|1|2|All", "de", ordered=False)
    results = screen(german, replace(german, correct_idx=None), off=["mojibake"])
    counts = {key: results.metrics[f"flaw.{key}"] for key in ("items", "left_out", "flagged")}
    assert counts == {"items": 1, "left_out": 1, "flagged": 1}
    assert [finding.rule for finding in results.findings] == ["fill_in_blank"]
    assert "English" in results.not_evaluated["flaw.negative_stem"]
    assert "no order" in results.not_evaluated["flaw.unordered_numbers"]
    assert "turned off" in results.not_evaluated["flaw.mojibake"]
    assert "--assume-lang" in screen(question("?", TREES, None)).not_evaluated["flaw.vague_term"]
    assert "flaw.flagged" in screen().not_evaluated


def test_english_rules_see_only_the_english_questions_of_a_mixed_set():
    results = screen(*(question("Which is not ___?", TREES, lang) for lang in ("en-GB", "de")))
    keys = ("english", "negative_stem", "fill_in_blank", "flagged")
    assert [results.metrics[f"flaw.{key}"] for key in keys] == [1, 1, 2, 2]


def test_any_text_is_judged_and_quoted_briefly():
    rng = random.Random(0)
    pieces = [*' \n.,/_$("“?½-0159aAI٣²İ北\\', " and ", "not ", "all ", " an", "both ", "9" * 5000]

    def text():
        return "".join(rng.choices(pieces, k=rng.randint(0, 5)))

    questions = [
        Question(str(n), text(), tuple(text() for _ in range(rng.randint(2, 8))), 1, lang="en")
        for n in range(1500)
    ]
    questions = [replace(one, explanation=f"The answer is {text()}") for one in questions]
    results = screen(*questions)
    assert results.metrics["flaw.flagged"] == len({one.refs for one in results.findings})
    assert max(len(finding.message) for finding in results.findings) < 330


def test_a_flag_shows_its_question():
    (finding,) = screen(question("How many legs has a snake?", "None|Two")).findings
    assert finding.message == "“How many legs has a snake?” A choice denies all the others: “None”."


def test_faults_and_style_are_counted_apart():
    both, style = question("Which is not a tree?", "None|elm"), question("?", "2|1|3")
    results = screen(style, both, question("?", TREES))
    assert [results.metrics[f"flaw.{key}"] for key in ("flagged", "faulty", "style")] == [2, 1, 2]
    assert results.findings[0].rule == "none_of_the_above"
    no_style = screen(style, off=[rule.id for rule in FLAW_RULES if rule.is_style])
    assert "flaw.style" in no_style.not_evaluated


BAND = "Richard Wright|Nick Mason|Roger Waters"


@pytest.mark.parametrize(
    ("choices", "explanation", "severity"),
    [
        (BAND, "The correct answer is Nick Mason.", "error"),
        (BAND, "He drummed. So the answer is <b>nick&nbsp;mason</b>, not Richard Wright", "error"),
        (BAND, "Answer: “Nick Mason” (born 1944)", "error"),
        (BAND, "Nick Mason is the correct answer, as he never left.", "error"),
        (BAND, "The correct answer is B.", "error"),
        (BAND, "The correct answer is A) Nick Mason.", "error"),
        (BAND, "Die richtige Antwort lautet: Nick Mason.", "error"),
        (BAND, "La bonne réponse est : Nick Mason.", "error"),
        (BAND, "La respuesta correcta es Nick Mason.", "error"),
        ("Nile|The Congo", "The answer is Congo because it is deeper.", "error"),
        ("1|1,000", "The answer is 1,000.", "error"),
        ("True|False", "The statement is false.", "error"),
        ("False|True", "True. Oaks are trees.", "error"),
        ("Wahr|Falsch", "Die Aussage ist falsch.", "error"),
        (BAND, "Nick Mason played on every album.", "warning"),
        (BAND, "The book was written by Nick Mason in 2004.", "warning"),
        (BAND, "The correct answer is Richard Wright.", None),
        (BAND, "The correct answer is B) Richard Wright.", None),
        (BAND, "Many think the answer is Nick Mason, but Wright wrote it.", None),
        (BAND, "The answer is not Nick Mason.", None),
        (BAND, "Nick Mason only drummed.", None),
        (BAND, "Nick Mason met Wright at college.", None),
        (BAND, "He studied with Nick Mason.", None),
        (BAND, "The answer is a keyboard player.", None),
        ("Paris, Texas|Paris", "The answer is Paris, Texas.", None),
        ("20|10", "The answer is 10 times 2.", None),
        ("Vitamin B|Vitamin A", "The answer is B.", None),
        ("Aa|AA", "The answer is Aa.", None),
        ("All of the above|oak|elm", "Oak is a tree, like the rest.", None),
        ("False|True", "It is true that oaks grow, but slowly.", None),
        ("Falsch|Richtig", "Richtig! Eichen sind keine Blumen.", None),
    ],
)
def test_a_key_that_contradicts_its_explanation(choices, explanation, severity):
    flags = find_flags([question("Who?", choices, explanation=explanation)], FlawSettings())
    found = [flag.severity for flag in flags if flag.check.rule.id == CONTRADICTS]
    assert found == ([severity] if severity else [])


NUMBERS = st.builds("{}{}".format, st.integers(-50, 50), st.sampled_from(["", "%", " km", "/4"]))


@given(st.lists(NUMBERS | st.just("None of the above"), min_size=2, unique=True), st.integers(0))
def test_sorting_numbers_clears_the_flag_and_keeps_the_answer(choices, key):
    context = Context(choice_explanations=tuple(choices))
    before = Question("1", "?", tuple(choices), key % len(choices), lang="en", context=context)
    after = with_sorted_numbers(before)
    assert FIND["unordered_numbers"](after) is None
    assert (after.answer, sorted(after.choices)) == (before.answer, sorted(before.choices))
    assert after.context.choice_explanations == after.choices


def test_sorting_moves_numbers_only_and_spares_choices_named_by_letter():
    assert with_sorted_numbers(question("?", "10|2|None|1")).choices == ("1", "2", "None", "10")
    lettered = question("?", "30|10|20|Both A and B")
    assert with_sorted_numbers(lettered) == lettered
