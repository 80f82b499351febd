"""One question, in the layouts of quiz tools, spreadsheets and data sets."""

import gzip
import json

import pytest

STEM, CHOICES = "Which is a fish?", ["Seal", "Carp", "Newt"]
ROW = "Which is a fish?,Seal,Carp,Newt"
LABELLED = {"text": CHOICES, "label": ["A", "B", "C"]}

TABLES = {
    "kahoot": ',Quiz template\n,"Add questions, at least two answers"\n\n'
    ",Question - max 120 characters,Answer 1 - max 75 characters,Answer 2 - max 75 characters,"
    "Answer 3 - max 75 characters,Answer 4 - max 75 characters,"
    f'"Time limit (sec) – 5, 10, 20",Correct answer(s) - choose at least one\n1,{ROW},,20,2\n2\n',
    "quizizz": "Question Text,Question Type,Option 1,Option 2,Option 3,Option 4,Correct Answer,"
    "Time in seconds,Image Link,Answer explanation\n"
    '"Text of the question\n\n(required)",Question Type (default is Multiple Choice),'
    "Text for option 1 (required in most cases),Text for option 2 (required in most cases),"
    "Text for option 3 (optional),Text for option 4 (optional),The correct option (1-5),"
    "Time in seconds (optional),Link of the image (optional),Explanation (optional)\n"
    "Which is a fish?,Multiple Choice,Seal,Carp,Newt,,2,30,,\n",
    "gap with choices": f"Type,Question,A,B,C,Answer\nFill in the blank,{ROW},B\n",
    "forms add-on": f"Question,Option1,Option2,Option3,Correct Answer,Points\n{ROW},Carp,1\n",
    "german": "Nr.;Frage;Antwort A;Antwort B;Antwort C;Lösung\r\n1;"
    + ROW.replace(",", ";")
    + ";b\r\n",
    "french": "sep=;\nÉnoncé;Réponse 1;Réponse 2;Réponse 3;Bonne réponse\n"
    + ROW.replace(",", ";")
    + ";Réponse 2\n",
    "spanish": "Pregunta\tOpción A\tOpción B\tOpción C\tRespuesta correcta\n"
    + ROW.replace(",", "\t")
    + "\tOpción B: Carp\n",
    "correcta": f"Pregunta,A,B,C,Correcta\n{ROW},B\n",
    "flag columns": "Question,Answer,Correct,Answer,Correct,Answer,Correct\n"
    "Which is a fish?,Seal,0,Carp,1,Newt,0\n",
    "some flag columns": f"Question,A,B,C,B correct,C correct\n{ROW},x,\n",
    "two header rows": f"Question,Options,,,Answer\n,A,B,C,\n{ROW},B\n",
    "pipes": "question,options,answer\nWhich is a fish?,A) Seal | B) Carp | C) Newt,B\n",
    "pandas": ",question,choices,answer\n0,Which is a fish?,\"['Seal', 'Carp', 'Newt']\",B\n",
    "numpy": "question,choices,answer\nWhich is a fish?,\"['Seal' 'Carp'\n 'Newt']\",B\n",
    "numpy in an object": "question,choices,answerKey\nWhich is a fish?,\"{'text': array(['Seal', "
    "'Carp', 'Newt'], dtype=object), 'label': array(['A', 'B', 'C'],\n  dtype=object)}\",B\n",
    "numbered, no header": f"1.,{ROW},B\n",
    "short headings": f"Q,A1,A2,A3,Correct\n{ROW},A2\n",
    "no header": f"{ROW},B\n",
}
FORMS_QUESTION = {
    "grading": {"correctAnswers": {"answers": [{"value": "Carp"}]}},
    "choiceQuestion": {"type": "RADIO", "options": [{"value": text} for text in CHOICES]},
}
OBJECTS = {
    "google forms": {"items": [{"title": STEM, "questionItem": {"question": FORMS_QUESTION}}]},
    "kahoot": {
        "title": "Animals",
        "questions": [
            {"question": STEM, "choices": [{"answer": c, "correct": c == "Carp"} for c in CHOICES]}
        ],
    },
    "quizapi": {
        "question": STEM,
        "answers": dict(zip(("answer_a", "answer_b", "answer_c"), CHOICES, strict=True)),
        "correct_answers": {"answer_a_correct": "false", "answer_b_correct": "true"},
    },
    "openbookqa": {"question_stem": STEM, "choices": LABELLED, "answerKey": "B"},
    "rows": {"rows": [{"row": {"question": STEM, "choices": LABELLED, "answerKey": "B"}}]},
    "mmlu-pro": {"question": STEM, "options": CHOICES, "answer": "B", "answer_index": 1},
    "medqa": {
        "question": STEM,
        "options": dict(zip("ABC", CHOICES, strict=True)),
        "answer": "Carp",
        "answer_idx": "B",
    },
    "medmcqa": {"question": STEM, "opa": "Seal", "opb": "Carp", "opc": "Newt", "cop": "b"},
    "aqua": {"question": STEM, "options": ["A)Seal", "B)Carp", "C)Newt"], "correct": "B"},
    "agieval": {"question": STEM, "options": ["(A)Seal", "(B)Carp", "(C)Newt"], "label": "B"},
    "by column": {"question": {"0": STEM}, "choices": {"0": CHOICES}, "answer": {"0": "B"}},
    "lists by column": {"question": [STEM], "choices": [CHOICES], "answer": ["B"]},
    "by id": {"q1": {"question": STEM, "options": CHOICES, "answer": "carp"}},
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_tables(read, name, encoding):
    outcome = read(TABLES[name].encode(encoding))
    assert (outcome.asked, outcome.messages) == ([(STEM, CHOICES, "Carp")], "")


@pytest.mark.parametrize("name", OBJECTS)
@pytest.mark.parametrize("indent", [None, 2])
def test_objects(read, name, indent):
    outcome = read(gzip.compress(json.dumps(OBJECTS[name], indent=indent).encode()))
    assert (outcome.asked, outcome.messages) == ([(STEM, CHOICES, "Carp")], "")


def test_right_and_wrong_columns_get_a_stable_order_that_varies(read):
    rows = "".join(f"What is {n} + 0?,{n},x,y\n" for n in range(20))
    table = f"Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2 (Optional)\n{rows}"
    outcome = read(table)
    assert outcome.answers == [str(n) for n in range(20)]
    assert {question.correct_idx for question in outcome.questions} == {0, 1, 2}
    assert read(table, "other.csv").asked == outcome.asked


def test_every_row_is_accounted_for(read):
    outcome = read(
        "Question,Type,Option 1,Option 2,Option 3,Correct,Image\n"
        'Good?,Multiple Choice,a,b,c,1\nBoth?,Checkbox,a,b,c,"1,2"\nLike it?,Poll,a,b,c\n'
        "A _ b,Fill-in-the-Blank,x,y\nSee?,,a,b,c,1,cat.png\n,,,,,1\nWide?,,a,b,c,1,,x\nNo?,,a,b\n"
    )
    assert (outcome.answers, outcome.library.corpora[0].records) == (["a"], 8)
    assert outcome.left_out == [
        "unsupported: several right answers",
        "unsupported: a poll",
        "unsupported: a short-answer question",
        "unsupported: an image in the stem or a choice",
        "unreadable: there are more filled cells than headings",
        "unreadable: the key (the correct answer) is missing",
    ]


def test_an_exports_own_columns_are_extras(read, workbook):
    own = {"qwsync_post": "12", "qwsync_site": "https://quiz.example", "qwsync_digest": "0e12"}
    rows = [[*own, "stem", "choices", "correct_idx"], [*own.values(), STEM, "a|b", "1"]]
    line = {**own, "qwsync_post": 12, "stem": STEM, "choices": ["a", "b"], "correct_idx": 1}
    for content in ("\n".join(map(",".join, rows)), workbook(rows), json.dumps(line)):
        (question,) = read(content).questions
        assert question.context.extras == own
        assert (question.answer, question.source, question.source_id) == ("b", None, None)


def test_a_typed_escape_in_a_workbook_is_decoded_once(read, workbook):
    rows = [["Question", "A", "B", "Answer"], ["Is _x005F_x000D_ text?", "x005F_", "no", "A"]]
    assert read(workbook(rows)).asked == [("Is _x000D_ text?", ["x005F_", "no"], "x005F_")]


def test_documents_that_quote_a_question_are_skipped(read):
    prose = "Some words about the formats.\n\n" * 30
    for quoted in ("Q {=a ~b}", "Q\nA) a\nB) b\nANSWER: A", '```\n<?xml version="1.0"?>\n<quiz>'):
        assert read(f"{prose}{quoted}\n", "notes.md").rules == ["file_without_questions"]


def test_a_table_that_quotes_other_formats_is_a_table(read):
    choices = ["<?xml version='1.0'?><quiz>", "Q {=a ~b}"]
    assert read(f"Question,A,B,Answer\nGIFT?,{','.join(choices)},B\n").answers == choices[1:]


@pytest.mark.parametrize("wrapper", ["```json\n{}\n```", "// mine\n{}", "{},"])
def test_json_with_something_around_it(read, wrapper):
    content = wrapper.format(json.dumps(OBJECTS["kahoot"], indent=1))
    assert read(content, "pack.json").asked == [(STEM, CHOICES, "Carp")]


@pytest.mark.parametrize("header", ["Statement,Answer", "Question,True or False"])
def test_statements(read, header):
    assert read(f"{header}\nIce is cold.,TRUE\nIce is hot.,F\n").answers == ["True", "False"]


def test_a_row_of_letters_is_no_header(read):
    assert read("After O?,P,Q,R,A\nAfter Q?,P,Q,R,C\n").answers == ["P", "R"]


def test_a_key_can_name_a_pinned_heading(read):
    table = "Question,Red,Blue,Answer\nOne?,x,y,Blue\nTwo?,x,y,A\n"
    assert read(table, choices=["Red", "Blue"]).answers == ["y", "x"]
