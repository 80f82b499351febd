"""Tables whose headings are unknown or absent are read right or refused, and never misread."""

import csv
import html
import io
import random
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from qwsync import api

BENCH = Path(__file__).parents[1] / "formats/v1/site.sqlite"
KINDS = {
    "bird": ["Wren", "Heron", "Swift", "Barn owl", "Magpie", "Puffin", "Raven", "Sea eagle"],
    "tree": ["Oak", "Silver birch", "Larch", "Rowan", "Beech", "Willow", "Alder", "Yew"],
    "metal": ["Iron", "Zinc", "Copper", "Cast steel", "Nickel", "Tin", "Lead", "Cobalt"],
    "river": ["Nile", "Danube", "Rio Grande", "Volga", "Mekong", "Loire", "Congo", "Indus"],
    "tool": ["Chisel", "Claw hammer", "Pliers", "Rasp", "Wrench", "Awl", "Drill", "Saw"],
}
HEADINGS = [
    {"stem": "Question", "choice": "Option {}", "key": "Answer", "topic": "Category"},
    {"stem": "Domanda", "choice": "Opzione {}", "key": "Giusta", "topic": "Materia"},
    {"stem": "Kysymys", "choice": "Vaihtoehto {}", "key": "Oikea", "topic": "Aihe"},
    {"stem": "Teksti", "choice": "V{}", "key": "Tulos", "topic": "Ryhmä"},
    {"stem": "Question", "choice": "Option {}", "key": "Tulos", "topic": "Group"},
    None,
]


def question(rng):
    """A stem, four choices, and the place of the right one."""
    place = rng.randrange(4)
    if rng.random() < 0.2:
        first, total = rng.randrange(2, 50), rng.randrange(60, 99)
        choices = [str(total + at - place) for at in range(4)]
        return f"What is {first} + {total - first}?", choices, place
    kinds = rng.sample(sorted(KINDS), 4)
    frame = rng.choice(["In round {}, which is a {}?", "For card {}, pick the {}"])
    stem = frame.format(rng.randrange(1000), kinds[place])
    return stem, [rng.choice(KINDS[kind]) for kind in kinds], place


def table(rng, questions):
    """The questions as CSV, with other columns beside them and in some order."""
    key_as = rng.choice([lambda c, at: "ABCD"[at], lambda c, at: c[at], lambda c, at: at + 1])
    extras = {
        "id": lambda number, stem: number,
        "topic": lambda number, stem: rng.choice(["General", "Nature and science", "Bonus"]),
        "level": lambda number, stem: rng.randint(1, 3),
        "time": lambda number, stem: 30,
        "note": lambda number, stem: f"This was asked on page {rng.randrange(999)} of the book.",
    }
    order = ["stem", "choice"]
    for name in ["key", *rng.sample(sorted(extras), rng.randrange(4))]:
        order.insert(rng.randint(0, len(order)), name)
    writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"))

    def write(cells):
        writer.writerow([x for n in order for x in (cells[n] if n == "choice" else [cells[n]])])

    if headings := rng.choice(HEADINGS):
        labelled = list(map(headings["choice"].format, rng.choice(["ABCD", "1234"])))
        write({name: f"x {name}" for name in extras} | headings | {"choice": labelled})
    for number, (stem, choices, place) in enumerate(questions, 1):
        cells = {name: make(number, stem) for name, make in extras.items()}
        write(cells | {"stem": stem, "choice": choices, "key": key_as(choices, place)})
    return text.getvalue()


def test_a_table_is_read_right_or_refused(read):
    outcomes = Counter()
    for seed in range(400):
        rng = random.Random(seed)
        questions = [question(rng) for _ in range(rng.choice([3, 5, 12, 30]))]
        text = table(rng, questions)
        outcome = read(text, "pack.csv")
        wanted = [(stem, choices, choices[place]) for stem, choices, place in questions]
        assert [one for one in outcome.asked if one not in wanted] == [], text
        assert outcome.asked == wanted or outcome.rules, text
        outcomes[outcome.asked == wanted] += 1
    assert outcomes[True] > 2 * outcomes[False]


def as_shown(report, form):
    page = api.render(report, form)
    if form == "html":
        page = re.sub(
            " +", " ", html.unescape(re.sub("(?s)<script.*?</script>|<[^>]+>", "\n", page))
        )
    lines = re.findall(r'"my[^"\n]*" = [^`\n]*', page)
    assert len(lines) == len(re.findall(r"correct\s+this\s+line", page)) > 0
    return [pins for line in lines for pins in tomllib.loads(line).items()]


@pytest.mark.parametrize("form", ["text", "md", "html"])
def test_a_refusal_prints_a_mapping_that_can_be_pasted(read, tmp_path, form):
    headings = ["Vraag", "Een | *x*", "Twee  `y`", 'Drie <b> \\ "z"', "Goed", "Fout"]
    csv.writer(top := io.StringIO()).writerow(headings)
    text = top.getvalue() + "A fish?,Seal,Carp,Newt,B,A\nA bird?,Wren,Bat,Moth,A,C\n"
    name = "my_pack  one.csv"
    outcome = read(text, name)
    assert (outcome.asked, outcome.rules) == ([], ["columns_ambiguous"])
    command = api.inventory if form == "text" else api.audit
    for glob, pins in as_shown(command([tmp_path / name], bench=BENCH), form):
        assert (glob, pins["choices"]) == (name, headings[1:4])
        assert read(text, name, **pins | {"key": "Goed"}).answers == ["Carp", "Wren"]
        assert read(text, name, **pins | {"key": "Fout"}).answers == ["Seal", "Moth"]


def test_ambiguous_keys_print_a_mapping_too(read, tmp_path):
    text = "Question,A,B,C,Answer\nA fish?,Seal,Carp,Newt,1\n"
    assert read(text, "my.csv").rules == ["key_ambiguous"]
    ((_, pins),) = as_shown(api.read(tmp_path / "my.csv"), "text")
    assert read(text, "my.csv", **pins).answers == ["Carp"]


def test_the_first_answer_is_right_only_if_pinned(read):
    text = "Which is a fish?,Carp,Seal,Newt\nWhich is a bird?,Wren,Bat,Moth\n"
    assert read(text, "pack.csv").rules == ["file_without_questions"]
    pins = {"stem": "column 1", "key": "column 2", "wrong": ["column 3", "column 4"]}
    assert read(text, "pack.csv", **pins).answers == ["Carp", "Wren"]


@pytest.mark.parametrize(
    "text",
    [
        "Vraag;Juist antwoord;Fout 1;Fout 2\nEen vis?;Karper;Pad;Mot\nEen vogel?;Mus;Bij;Vlieg\n",
        "Domanda;Risposta esatta;Risposta 2;Risposta 3\nVis?;Karper;Pad;Mot\nVogel?;Mus;Bij;Eik\n",
        "题号,题目,选项A,选项B,答案,备注\n1,哪个是鱼,Pad,Karper,B,鲤鱼有鳃的\n2,哪个是鸟,Mus,Bij,A,麻雀有羽毛\n",
        "MCQ,Choices,Key\nVis?,a-> Pad || b-> Karper || c-> Mot,b\nVogel?,Mus || Bij || Eik,a\n",
        "Question,Options,Answer\nVis?,A. J. Pad B. Karper,B\nVogel?,A. Mus B. F. Bij C. Eik,A\n",
        "Vraag,Keuze A,Keuze B,Goed,Uitleg\nVis?,Pad,Karper,B,Ja, zo.\nVogel?,Mus,Bij,A,Ja, zo.\n",
        "Question,Svar 1,Rätt 1,Svar 2,Rätt 2\nVis?,Pad,0,Karper,1\nVogel?,Mus,1,Bij,0\n",
        "Een vis?,Pad,Karper,Mot,0,1,0\nEen vogel?,Mus,Bij,Eik,1,0,0\n",
        '{"Vis?": {"options": ["Pad", "Karper"], "answer": "B"}, "Vogel?": ["*Mus", "Bij"]}',
        '[{"q": "Vis?", "answer": ["Pad", "Karper"], "correct": "Karper"},'
        ' {"q": "Vogel?", "answer": ["Mus", "Bij"], "correct": "Mus"}]',
        '[{"q": "Vis?", "answers": ["Pad", "Karper"], "correct": [false, true]},'
        ' {"q": "Vogel?", "answers": ["Mus", "Bij"], "correct": [true, false]}]',
        '[{"pergunta": "Vis?", "resposta": "Karper", "outras": ["Pad", "Mot"]},'
        ' {"pergunta": "Vogel?", "resposta": "Mus", "outras": ["Bij", "Eik"]}]',
        '[{"q": "Vis?", "answer": "B", "options": ["C. Mot", "A. Pad", "B. Karper"]},'
        ' {"q": "Vogel?", "answer": "ii", "options": ["(i) Bij", "(ii) Mus"]}]',
        '[{"q": "Vis?", "key": "B", "options": [{"optionKey": "B", "optionValue": "Karper"},'
        ' {"optionKey": "A", "optionValue": "Pad"}]}, {"q": "Vogel?", "options": ["*Mus", "Bij"]}]',
        'Een vis?,"Pad;Karper;Mot",Karper\nEen vogel?,"Mus;Bij;Vlieg",Mus\n',
        'Question,Options,Answer\nVis?,"Pad, Karper, Mot",Karper\nVogel?,"Mus, Bij, Eik",Mus\n',
    ],
)
def test_layouts_that_only_the_content_shows(read, text):
    outcome = read(text, "pack.csv")
    assert (outcome.answers, outcome.messages) == (["Karper", "Mus"], "")


def test_headings_that_a_nameless_key_contradicts_are_not_believed(read):
    text = (
        "Question;Wrong 1;Right answer;Wrong 2;\nA fish?;Seal;Carp;Newt;1\nA bird?;Wren;Bat;Bee;0"
    )
    assert read(text.replace("2;\n", "2;1\n"), "pack.csv").rules == ["columns_ambiguous"]
    assert read(text, "pack.csv").asked == []


def test_a_header_that_looks_like_a_row_is_no_question(read):
    rows = "".join(f"Is it {n}?,x{n},y{n},z{n},{'xyz'[n % 3]}{n}\n" for n in range(4))
    outcome = read(f"qq,aa,bb,cc,aa\n{rows}", "pack.csv")
    assert (outcome.answers, outcome.rules) == (["x0", "y1", "z2", "x3"], ["record_unreadable"])


def test_rows_of_other_kinds_do_not_hide_packed_choices(read):
    rows = "".join(f"MC|Is it {n}?|x{n};y{n};z{n}|{n % 3}\n" for n in range(4))
    outcome = read(f"{rows}MC|Which two?|p;q;r|0;2\nMC|And which?|s;t;u|1;2\n", "pack.txt")
    assert (outcome.answers, outcome.rules) == (["x0", "y1", "z2", "x3"], ["record_unsupported"])
    rows = rows.replace("MC|", "MC|easy|")
    outcome = read(f"{rows}TF|easy|Ice is cold.|true\nTF|easy|Ice is dry.|false\n", "pack.txt")
    assert (outcome.answers[3:], outcome.rules) == (["x3", "True", "False"], [])


def test_a_choice_column_that_only_late_rows_fill_is_kept(read):
    rows = "".join(f"Wat is {n}?,x{n},y{n},,{'AB'[n % 2]}\n" for n in range(250))
    outcome = read(f"Vraag,Keuze A,Keuze B,Keuze C,Goed\n{rows}Laatste?,x,y,z,A\n", "pack.csv")
    assert outcome.asked[-1] == ("Laatste?", ["x", "y", "z"], "x")


def test_a_last_column_that_no_key_names_may_be_no_choice(read):
    text = "A fish?,B,Seal,Carp,Newt,Toad,It swims\nA bird?,A,Wren,Bat,Moth,Bee,It sings\n"
    assert read(text, "pack.csv").rules == ["columns_ambiguous"]


@pytest.mark.parametrize("answer", ["2", "C"])
def test_an_answer_beside_wrong_ones_is_no_place(read, answer):
    rows = f"Sky?,Red,Pink,Grey,Blue\nSea?,Dry,Hot,Flat,Wet\nWhich?,Iron,Zinc,Salt,{answer}\n"
    outcome = read(f"question,option1,option2,option3,answer\n{rows}", "pack.csv")
    assert (outcome.answers, outcome.rules) == (["Blue", "Wet", answer], [])


@pytest.mark.parametrize("counter", ["{}", "Question {}"])
def test_a_question_column_that_only_counts_is_no_stem(read, counter):
    rows = "".join(f"{counter.format(n)},Is it {n}?,x,y,B\n" for n in (1, 2))
    outcome = read(f"Question,Content,A,B,Answer\n{rows}", "pack.csv")
    assert [stem for stem, _, _ in outcome.asked] == ["Is it 1?", "Is it 2?"]


def test_a_spoilt_flag_costs_only_its_row(read):
    rows = [f"Is it {n}?,ox,incorrect,elk,correct,ape,incorrect" for n in range(6)]
    outcome = read("\n".join(rows) + " or so", "pack.csv")
    assert [choices for _, choices, _ in outcome.asked] == [["ox", "elk", "ape"]] * 5
    assert outcome.rules == ["record_unreadable"]


def test_a_named_file_whose_records_all_fail_says_how_it_was_read(read):
    outcome = read("Question,A,B,Answer\nOne?,x,y,\n", "pack.csv")
    assert outcome.rules == ["record_unreadable", "file_without_questions"]
    assert "it was read as csv" in outcome.messages


def test_a_catch_all_stays_last_when_answers_are_shuffled(read):
    rows = "".join(f"Which is {n}?,x{n},All of the above,y,z\n" for n in range(12))
    outcome = read(f"Question,Correct,Wrong 1,Wrong 2,Wrong 3\n{rows}")
    assert {choices[-1] for _, choices, _ in outcome.asked} == {"All of the above"}
    assert len({question.correct_idx for question in outcome.questions}) == 3


@pytest.mark.parametrize(
    ("encoding", "stem", "choices"),
    [
        ("cp1251", "Какой город является столицей России?", ["Москва", "Казань"]),
        ("gbk", "中国的首都是哪个城市？", ["北京", "上海"]),
        ("cp1250", "Które miasto leży nad Wisłą?", ["Toruń", "Łódź"]),
    ],
)
def test_old_code_pages(read, encoding, stem, choices):
    outcome = read(f"Question,A,B,Answer\n{stem},{','.join(choices)},A\n".encode(encoding))
    assert (outcome.asked, outcome.rules) == ([(stem, choices, choices[0])], ["file_not_unicode"])
