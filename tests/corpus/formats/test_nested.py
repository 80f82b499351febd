"""YAML, JavaScript literals, and LaTeX in JSON strings."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.corpus.formats.backslashes import Backslashes, without_lookalikes

FISH = ("Which is a fish?", ["Seal", "Carp"], "Carp")
YAML = {
    "by label": "question: Which is a fish?\noptions: {A: Seal, B: Carp}\nanswer: B\n",
    "documents": "---\nq: Which is a fish?\nchoices: [Seal, Carp]\nanswer: Carp\n---\n",
    "short names": "- q: Which is a fish?\n  g: true\n  a: [Seal, Carp]\n  correct: b\n",
    "flag as a name": "- q: Which is a fish?\n  a:\n  - Seal\n  - correct: Carp\n",
    "unknown names": "- q: Which is a fish?\n  choices:\n  - txt: Seal\n  - txt: Carp\n"
    "    correct: yes\n",
    "by number": "Life:\n  1:\n    Content: Which is a fish?\n    Answers: [Seal, Carp]\n"
    "    Correct: B\n",
    "alias": "kinds: &k [Seal, Carp]\nquestions:\n- {q: 'Which is a fish?', options: *k, key: B}\n",
}
LITERALS = {
    "quiz.js": "let n = f({});\nconst all = [ // mine\n{q: 'Which is ' + `a fish?`,"
    " options: ['Seal', \"Carp\",], answer: 'Carp', /* no */ hint: undefined},\n];\nshow(all);",
    "slick.js": 'var quiz = {questions: [{q: "Which is a fish?", a: [{option: "Seal", correct: '
    'false}, {option: "Carp", correct: true}], correct: "Well done, a carp lives in a pond.",'
    ' incorrect: "No."}]};',
    "reply.txt": "Here you are:\n\n```python\n[{'question': 'Which is a fish?', 'options': "
    "['Seal', 'Carp'], 'answer': 'Carp', 'hint': None}]\n```\n\nAnything else?",
    "rows.json": '[["Which is a fish?", "Seal", "Carp", "B"]]',
}


@pytest.mark.parametrize("name", YAML)
def test_yaml(read, name):
    outcome = read(YAML[name], "quiz.yaml")
    assert (outcome.asked, outcome.messages) == ([FISH], "")


def test_yaml_scalars_stay_as_typed(read):
    outcome = read("- q: Which?\n  choices: [No, 007, 1:30, 1.50, null]\n  answer: No\n", "a.yml")
    assert outcome.asked == [("Which?", ["No", "007", "1:30", "1.50", "null"], "No")]


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"a0: &a0 lol\n{ALIASES}question: *a12\n", "aliases make it over the limit"),
        ("question: " + "[" * 40 + "]" * 40, "nesting is over the limit"),
        ("question: What: this?\n", "line 1, column 15"),
        ("question: !!python/name:os.getcwd x\nchoices: [a, b]\nanswer: a\n", "a tag in YAML"),
    ],
    ids=["aliases", "nesting", "colon", "tag"],
)
def test_yaml_that_is_refused(read, text, cause):
    outcome = read(text, "quiz.yaml")
    assert not outcome.questions and cause in outcome.messages


@pytest.mark.parametrize("name", LITERALS)
def test_literals(read, name):
    outcome = read(LITERALS[name], name)
    assert (outcome.asked, outcome.messages) == ([FISH], "")


def test_a_list_with_code_in_it_is_refused_whole(read):
    sound = "{q: 'One?', choices: ['a', 'b'], answer: 'a'}"
    outcome = read(f"x = [{sound},\n{{q: 'Two?', choices: pick(), answer: 'a'}}, {sound}]", "a.js")
    assert not outcome.questions and "not plain data at line 2" in outcome.messages


def test_code_joins_its_stem_and_choices_need_a_stem(read):
    answers = {"choices": ["2", "11"], "correct_idx": 0}
    outcome = read(
        json.dumps([{"q": "What is printed?", "code": "print(1 + 1)", **answers}, answers])
    )
    assert outcome.asked == [("What is printed?\nprint(1 + 1)", ["2", "11"], "2")]
    assert outcome.left_out == ["unreadable: there are choices but no question"]


def with_stem(typed):
    return f'[{{"q": "{typed}", "choices": ["x", "y"], "correct_idx": 0}}]'


@pytest.mark.parametrize(
    "stem",
    [
        r"Is \frac{1}{2} small?",
        r"2 \times 3",
        r"Is $x\ne y$?",
        r"Is a \ne b?",
        r"Name \nu.",
        r"\beta",
    ],
)
def test_latex_in_valid_json_is_read_as_typed(read, stem):
    outcome = read(with_stem(stem))
    assert (outcome.asked[0][0], outcome.rules) == (stem, ["json_backslash_suspect"])


@pytest.mark.parametrize(
    "stem", ["Pick:\ne) five", "a song that\ni get", "Pick:\nless than 5", "if x:\n\treturn 1"]
)
def test_real_line_breaks_and_tabs_stay(read, stem):
    outcome = read(with_stem(json.dumps(stem)[1:-1]))
    assert (outcome.asked[0][0], outcome.rules) == (stem, [])


def test_what_can_be_latex_or_a_line_break_is_held(read):
    outcome = read(with_stem(r"Is E = h\nu true?"))
    assert not outcome.questions and "can be LaTeX" in outcome.messages


@given(st.lists(st.sampled_from([*'\n\t\f\b\r\\"$ ', "e", "u", "imes", "rac", "eta"])).map("".join))
def test_what_qwsync_writes_is_never_taken_for_latex(text):
    assert json.loads(Backslashes().in_text(without_lookalikes(json.dumps(text)))) == text


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_question_with_code_in_its_record_does_not_vanish(read, at):
    records = [f"{{id: {n}, q: 'Is {n}?', options: ['x', 'y'], answer: 'x'}}" for n in range(3)]
    records[at] = records[at].replace("id: ", "id: uuid")
    assert read(f"const all = [{', '.join(records)}];", "quiz.js").rules == ["file_unreadable"]


def test_latex_in_yaml_and_in_a_cell_is_read_as_typed(read):
    choices = [r"\frac{1}{2}", r"2 \times \alpha", r"\nu"]
    listed = ", ".join(f'"{choice}"' for choice in choices)
    in_yaml = read(f'- q: "One\\nor two?"\n  choices: [{listed}]\n  answer: A\n', "quiz.yaml")
    assert in_yaml.asked == [("One\nor two?", choices, choices[0])]
    in_cell = read(f"Question;Choices;Answer\nWhich?;[{listed}];A\n", "quiz.csv")
    assert in_cell.asked == [("Which?", choices, choices[0])]


@pytest.mark.parametrize(
    ("codes", "are_joined"), [(["7/2", "x", "a.b", "len(p)"], True), (["BIO 101", "Q-7"], False)]
)
def test_a_code_is_a_snippet_or_an_id_for_the_whole_file(read, codes, are_joined):
    records = [{"q": "Next value?", "code": code, "choices": ["*p", "q"]} for code in codes]
    stems = [stem for stem, _, _ in read(json.dumps(records)).asked]
    assert stems == ["Next value?" + f"\n{code}" * are_joined for code in codes]


def test_yaml_in_a_code_fence(read):
    text = "```yaml\n- q: Which?\n  choices: [x, y]\n  answer: y\n```\n"
    assert read(text, "quiz.yaml").answers == ["y"]


def test_a_list_in_python_is_read_but_not_run(read):
    text = "asked = [  # by hand\n  {'q': 'Which?', 'choices': ['x', 'y'], 'answer': 'y'},\n]\n"
    assert read(text, "quiz.py").answers == ["y"]
    outcome = read(text.replace("'x'", "input()"), "quiz.py")
    assert (outcome.asked, outcome.rules) == ([], ["file_without_questions"])


def test_the_language_of_a_snippet_is_not_the_questions(read):
    code = '"code": {"language": "py", "content": "print(2)"}'
    (question,) = read(f'[{{"q": "Output?", {code}, "options": [1, 2], "key": "B"}}]').questions
    assert (question.stem, question.lang) == ("Output?\nprint(2)", None)
