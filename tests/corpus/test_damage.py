"""Cut and mutated files end in a result or a finding, and the limits hold."""

import gzip
import io
import json
import random
import resource
import subprocess
import sys
import zipfile

import pytest

from qwsync.corpus import records
from qwsync.wordpress.phpserial import serialize
from tests.support.corpus_files import moodle_question, moodle_xml, wxr, wxr_question

ROWS = [
    ["Question", "A", "B", "Answer", "Tags"],
    ["One?", "x", "y", "A", "a,b"],
    [2, 0.5, True, "B"],
]
QUESTION = {"question": "One?", "choices": ["x", "y"], "correct_idx": 0}
OBJECTS = [
    QUESTION,
    {"question": {"stem": "Two?", "choices": [{"text": "x", "correct": True}, {"text": "y"}]}},
    {
        "question": "\\3?",
        "correct_answer": "x",
        "incorrect_answers": ["y"],
        "tags": [{"name": "a"}],
    },
]
GOOD_XML = moodle_question("<p>One<sup>2</sup>?</p>", ("x", 100), ("y", 0))
SAMPLES = {
    "csv": "Question,Options,Answer\n\"One, two?\",x|y,A\nTwo?,\"{'a': 'x', 'b': 'y'}\",b\n",
    "headless": "One?,x,y,A\nTwo?,x,y,z,C\n",
    "json": json.dumps({"lang": "en", "questions": OBJECTS}, indent=1),
    "jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "gift": "$CATEGORY: a\n\n::n::[html]One?{=x#f ~%50%y####g}\n\nTwo{T}\n\nM{=a->b =c->d}\n",
    "aiken": "One?\nA) x\nB) y\nANSWER: A\n\nTwo?\na. x\nb. y\nAnswer: b\nFeedback: so\n",
    "yaml": "a: &a [x, y]\nquestions:\n- q: One?\n  choices: *a\n  answer: x\n",
    "script": "x = [{q: 'One?', choices: ['x', `y`], answer: 'x',}, /* two */]",
    "markdown": "# T\n\n### One?\n\n```\nx\n```\n- [x] x\n- [ ] y\n\n### Two?\n- [ ] x\n- [x] y\n",
    "blocks": "One?\nx\ny\nz\na\n\nTwo?\np\nq\nr\nc\n",
    "tags": "#Q One?\n^ x\nA x\nB y\n\n#Q Two?\n^ q\nA p\nB q\n",
    "sensei": 'Question,Answer\nOne?,"Right:x, Wrong:y"\n',
    "h5p": json.dumps(
        {"subContentId": 1, "choices": [{"question": "One?", "answers": ["x", "y"]}]}
    ),
    "moodle": moodle_xml(GOOD_XML, moodle_question("Q", ("true", 100), kind="truefalse")),
    "wxr": wxr(wxr_question("One?", serialize(["x\r\n", "y"]), 0), wxr_question("Q", "[1,2]", 1)),
}
INSERTS = [
    *(bytes([byte]) for byte in b"\0\xff\r\n\"',;|{}[]<>&\\=~#%*:9"),
    *(b"\n\n", b"null", b"[]", b"{}", b"\\ud800", b"<![CDATA[", b"&#0;", b"A) ", "²İ".encode()),
]


def damaged(data, count):
    chance = random.Random(len(data))
    for end in chance.sample(range(len(data)), min(count // 3, len(data))):
        yield data[:end]
    for _ in range(count):
        mutant = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(mutant))
            mutant[at : at + chance.choice((0, 1, 1, 5))] = chance.choice([*INSERTS, b""])
        yield bytes(mutant)


def assert_sound(outcome):
    assert outcome.questions or outcome.rules
    for question in outcome.questions:
        assert question.stem and len(question.choices) > 1 and all(question.choices)
        assert 0 <= question.correct_idx < len(question.choices)
        "".join((question.stem, *question.choices)).encode()


def repacked(data, change):
    """The workbook, with `change` applied to each member's name and content."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return packed.getvalue()


def with_sheet(data, change):
    return repacked(data, lambda name, xml: change(xml) if name.endswith("sheet1.xml") else xml)


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_text(read, kind):
    data = SAMPLES[kind].encode()
    assert read(data).asked == read(gzip.compress(data)).asked != []
    for mutant in (*damaged(data, 300), *damaged(gzip.compress(data, mtime=0), 15)):
        assert_sound(read(mutant))


def test_damaged_workbooks(read, workbook):
    data = workbook(ROWS)
    sheet = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    inside = [with_sheet(data, lambda _, xml=xml: xml) for xml in damaged(sheet, 60)]
    for mutant in (*damaged(data, 30), *inside):
        assert_sound(read(mutant))


@pytest.mark.parametrize("template", ["Question,A,B,Answer\n{},x,y,A", "{}{{=x ~y}}", "aiken"])
def test_the_limit_of_a_value(read, template):
    template = "{}\nA) x\nB) y\nANSWER: A" if template == "aiken" else template
    assert read(template.format("q" * records.MAX_CELL_LENGTH)).answers == ["x"]
    for length in (records.MAX_CELL_LENGTH + 1, 2 * records.MAX_CELL_LENGTH):
        assert "limit of 100,000 characters" in read(template.format("q" * length)).messages


def test_the_limit_of_nesting(read):
    def files(levels):
        line = json.dumps(QUESTION)[:-1] + f', "x": {"[" * (levels - 1)}{"]" * (levels - 1)}}}'
        deep = "<a>" * (levels - 2) + "</a>" * (levels - 2)
        return line, f"{line}\n{line}", moodle_xml(GOOD_XML.replace("<answer", deep + "<answer", 1))

    for content in files(records.MAX_NESTING):
        assert read(content).answers[0] == "x"
    for content in (*files(records.MAX_NESTING + 1), *files(40_000)):
        assert "limit of 32 levels" in read(content).messages


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "secret.txt"'])
def test_entities_are_never_expanded(read, workbook, tmp_path, definition):
    (tmp_path / "secret.txt").write_text("expanded")

    def declared(xml, root):
        doctype = f"<!DOCTYPE {root} [<!ENTITY e {definition}>]>"
        return xml.replace(f"<{root}", f"{doctype}<{root}", 1).replace("One", "&e;")

    book = with_sheet(workbook(ROWS), lambda xml: declared(xml.decode(), "worksheet"))
    for content in (declared(SAMPLES["moodle"], "quiz"), declared(SAMPLES["wxr"], "rss"), book):
        outcome = read(content)
        assert not outcome.questions and "XML entities" in outcome.messages


def sparse_file(path, _):
    with path.open("wb") as file:
        file.write(SAMPLES["csv"].encode() * 100)
        file.truncate(records.MAX_FILE_BYTES + 1)


def long_gzip(path, _):
    noise = random.Random(0).randbytes(8000).hex().encode()
    path.write_bytes(gzip.compress(noise.ljust(records.MEGABYTE)) * 256 + gzip.compress(b" "))


def dense_gzip(path, _):
    path.write_bytes(gzip.compress(b" " * (records.FREE_EXPANSION_BYTES + 1)))


def dense_workbook(path, workbook):
    path.write_bytes(with_sheet(workbook(ROWS), lambda x: x.ljust(records.FREE_EXPANSION_BYTES)))


def long_workbook(path, workbook):
    path.write_bytes(workbook(ROWS))
    with zipfile.ZipFile(path, "a", 8, compresslevel=1) as book, book.open("xl/pad", "w") as pad:
        for _ in range(records.MAX_WORKBOOK_BYTES // records.MEGABYTE):
            pad.write(bytes(records.MEGABYTE))


def wide_workbook(path, workbook):
    rows = ROWS + [{"XFD": "x"}] * (records.MAX_CELLS // 16_384 + 1)
    path.write_bytes(workbook(rows))


@pytest.mark.parametrize(
    ("write", "limit"),
    [
        (sparse_file, "256 MB"),
        (long_gzip, "256 MB"),
        (dense_gzip, "200 times"),
        (dense_workbook, "200 times"),
        (long_workbook, "512 MB"),
        (wide_workbook, "30,000,000 cells"),
    ],
)
def test_a_file_just_past_a_limit_is_refused_in_1_gb(tmp_path, workbook, write, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1024**3, 1024**3))

    write(tmp_path / "pack", workbook)
    command = [sys.executable, "-m", "qwsync", "read", "pack"]
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (1, "")
    assert f"limit of {limit}" in done.stdout
