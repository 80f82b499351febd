"""The exports of other quiz programs."""

import io
import json
import zipfile

import pytest

from qwsync import api
from tests.support.corpus_files import moodle_xml

FISH = ("Which is a fish?", ["Seal", "Carp"], "Carp")
SEVERAL = "unsupported: several right answers"


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_wp_pro_quiz(read):
    def question(kind, seal):
        answers = "".join(
            f'<answer correct="{right}"><answerText html="false">{text}</answerText></answer>'
            for text, right in (("Seal", seal), ("Carp", "true"))
        )
        return (
            f'<question answerType="{kind}"><title>Q1</title><category>Life</category>'
            "<questionText><![CDATA[<p>Which is a fish?</p>]]></questionText>"
            f"<correctMsg>Gills.</correctMsg><answers>{answers}</answers></question>"
        )

    kinds = [("single", "false"), ("multiple", "true"), ("sort_answer", "false")]
    questions = "".join(question(*kind) for kind in kinds)
    outcome = read(f"<wpProQuiz><data><questions>{questions}</questions></data></wpProQuiz>")
    assert outcome.asked == [FISH]
    assert (outcome.questions[0].explanation, outcome.questions[0].subjects) == (
        "Gills.",
        ("Life",),
    )
    assert outcome.left_out == [SEVERAL, 'unsupported: a question of the type "sort_answer"']


def test_wp_pro_quiz_that_only_gives_points_has_no_right_answer(read):
    modes = ("answerPointsActivated", "answerPointsDiffModusActivated", "disableCorrect")
    outcome = read(
        "<wpProQuiz><question><questionText>Tea or milk?</questionText>"
        + "".join(f"<{mode}>true</{mode}>" for mode in modes)
        + '<answers><answer correct="true"><answerText>Tea</answerText></answer>'
        "<answer><answerText>Milk</answerText></answer></answers></question></wpProQuiz>"
    )
    assert outcome.left_out == ["unsupported: its choices give points, and none is right"]


def test_sensei(read):
    outcome = read(
        "Id,Question,Type,Answer\n"
        '1,Which is a fish?,multiple-choice,"Wrong:Seal, Right:Carp"\n'
        '2,Which is warm?,,"Right:""Red, or orange"", Wrong:Blue"\n'
        "3,Ice is hot.,boolean,0\n4,Name a fish.,single-line,Carp\n"
    )
    assert outcome.asked == [
        FISH,
        ("Which is warm?", ["Red, or orange", "Blue"], "Red, or orange"),
        ("Ice is hot.", ["True", "False"], "False"),
    ]
    assert outcome.left_out == ['unsupported: a question of the type "single-line"']


def test_lifterlms(read):
    question = {"type": "llms_question", "question": "", "title": FISH[0]}
    question["choices"] = [{"choice": text, "correct": text == "Carp"} for text in FISH[1]]
    questions = [question | {"question_type": kind} for kind in ("choice", "picture_choice")]
    outcome = read(json.dumps({"sections": [{"lessons": [{"quiz": {"questions": questions}}]}]}))
    assert outcome.asked == [FISH]
    assert outcome.left_out == ["unsupported: an image in the stem or a choice"]


@pytest.mark.parametrize(
    "pack", [str, "```\n{}\n```".format, lambda text: zipped({"content/content.json": text})]
)
def test_h5p(read, pack):
    answers = [{"text": f"<div>{text}</div>\n", "correct": text == "Carp"} for text in FISH[1]]
    tasks = {
        "MultiChoice": {"question": "<p>Which is a fish?</p>\n", "answers": answers},
        "TrueFalse": {"question": "<p>Ice isn&#039;t cold.</p>", "correct": "false"},
        "SingleChoiceSet": {"choices": [{"question": "A bird?", "answers": ["Wren", "Bat"]}]},
        "Blanks": {"questions": ["A *carp* swims."]},
    }
    questions = [{"library": f"H5P.{kind} 1.0", "params": one} for kind, one in tasks.items()]
    outcome = read(pack(json.dumps({"questions": questions})))
    assert outcome.asked[:2] == [FISH, ("Ice isn't cold.", ["True", "False"], "False")]
    assert outcome.answers[2:] == ["Wren"]
    assert outcome.left_out == ["unsupported: an H5P task of the type Blanks"]


def test_h5p_with_one_task_and_no_library(read):
    answers = [{"text": f"<div>{text}</div>", "correct": text == "Carp"} for text in FISH[1]]
    task = {"question": "<p>Which is a fish?</p>", "answers": answers}
    assert read(json.dumps(task), "content.json").asked == [FISH]
    assert read(json.dumps(task | {"behaviour": {}})).asked == [FISH]


def qti(*scores):
    labels = "".join(
        f'<response_label ident="{text}"><material><mattext>{text}</mattext></material>'
        "</response_label>"
        for text in FISH[1]
    )
    conditions = "".join(
        f"<respcondition><conditionvar><varequal>{text}</varequal></conditionvar>"
        f"<setvar>{score}</setvar></respcondition>"
        for text, score in zip(FISH[1], scores, strict=True)
    )
    return (
        '<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"><item><presentation>'
        '<material><mattext texttype="text/html">&lt;p&gt;Which is a fish?&lt;/p&gt;</mattext>'
        f"</material><response_lid><render_choice>{labels}</render_choice></response_lid>"
        f"</presentation><resprocessing>{conditions}</resprocessing></item></questestinterop>"
    )


@pytest.mark.parametrize(
    "pack", [str, lambda xml: zipped({"imsmanifest.xml": "<a/>", "q.xml": xml})]
)
def test_qti_takes_the_choice_that_scores_most(read, pack):
    assert read(pack(qti(0, 100))).asked == read(pack(qti(50, 100))).asked == [FISH]
    assert read(pack(qti(1, 1))).left_out == [SEVERAL]
    assert "is missing" in read(pack(qti(0, 0))).messages


@pytest.mark.parametrize("member", ["q.xml", "content/content.json"])
def test_a_zip_file_keeps_the_limits(read, member):
    assert "limit of 200 times its size" in read(zipped({member: b" " * 40_000_000})).messages
    assert "damaged, cut short" in read(zipped({member: qti(0, 1)})[:-30]).messages


@pytest.mark.parametrize(("lang", "stem"), [("de", "Fisch?"), ("en", "Fish?"), (None, "Fish?")])
def test_moodle_shows_one_language(tmp_path, lang, stem):
    spans = '<span lang="en" class="multilang">Fish?</span><span class="multilang" lang="de">Fisch?'
    (tmp_path / "bank.xml").write_text(
        moodle_xml(
            '<question type="truefalse"><questiontext format="html">'
            f"<text><![CDATA[{spans}</span>]]></text></questiontext>"
            '<answer fraction="100"><text>true</text></answer></question>'
        )
    )
    report = api.read(tmp_path / "bank.xml", assume_lang=lang)
    (question,) = json.loads(api.render(report, "json"))["questions"]
    assert (question["stem"], question["lang"]) == (stem, lang or "en")
    assert [one.rule for one in report.findings] == ([] if lang else ["multilang_one_read"])
