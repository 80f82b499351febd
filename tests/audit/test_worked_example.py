"""A small damaged dump whose figures were worked out from the rules, not from a run."""

from pathlib import Path

from qwsync import api

TABLES = {
    "options": "option_id option_name option_value",
    "posts": "ID post_content post_title post_status guid post_type",
    "postmeta": "meta_id post_id meta_key meta_value",
    "terms": "term_id name slug",
    "term_taxonomy": "term_taxonomy_id term_id taxonomy parent",
    "term_relationships": "object_id term_taxonomy_id",
    "qwizz_question_index": "post_id is_valid qtype difficulty lang",
    "qwizz_question_subjects": "term_taxonomy_id post_id",
}
# A term's term_taxonomy_id is its term_id plus one, so that mixing them up shows.
EASY, NORMAL, HARD, EXPERT, ZOO, ART, ARTS = range(2, 9)
TERMS = {
    EASY: ("Easy", "easy"),
    NORMAL: ("Normal", "normal"),
    HARD: ("Hard", "hard"),
    EXPERT: ("Expert", "expert"),
    ZOO: ("Zoo", "a-zoo"),
    ART: ("art &amp; craft", "art"),
    ARTS: ("Arts", "arts"),
}
SOUND = {
    "type": "multiple",
    "choices": 'a:2:{i:0;s:2:"é";i:1;s:1:"0";}',
    "correct_idx": "0",
    "explanation": "So it is.",
    "lang": "en",
}


def question(stem, status="publish", terms=(EASY, ZOO), **meta):
    return stem, status, terms, SOUND | meta


QUESTIONS = {
    1: question("<p>Who&#39;s <!-- x -->there?</p>"),
    2: question("\N{FULLWIDTH LATIN CAPITAL LETTER W}HO'S THERE", terms=(HARD, ZOO)),
    3: question("who s there", "draft"),
    4: question("Who's there?", "private", type="essay"),
    5: question("語" * 2000, terms=(NORMAL, ART), choices='["C","C++","C#"]', correct_idx="2"),
    6: question("語" * 2001, choices='a:2:{i:0;s:1:"é";i:1;s:1:"b";}', correct_idx="7"),
    7: question("Gap'); -- x", choices='a:2:{i:0;s:1:"a";i:2;s:1:"b";}', lang="en_GB"),
    8: question("Eight", "draft", (), type="boolean", choices='["Ja"," jA ",3]', correct_idx="3"),
    9: question("?!", terms=(EASY, HARD, ART), choices='["a"," "]', correct_idx="1.0"),
    10: question("", terms=(EXPERT, ART), type=None, explanation=" \n", correct_idx="-1"),
    11: question("Eleven", "draft", choices="a:0:{}", explanation="é" * 4001, lang="zh-Hans"),
}
INDEX = [
    (1, 1, "multiple", "easy", "en"),
    (2, 1, "multiple", "normal", "en"),  # the post is hard
    (4, 1, "boolean", "easy", "en"),  # private
    (5, 1, "multiple", "normal", "en"),
    (7, 0, "multiple", "easy", "en_GB"),
    (9, 0, "multiple", "normal", "en"),  # of several terms, none is compared
    (99, 1, "multiple", "easy", "en"),  # gone
]
SUBJECT_ROWS = [(ZOO, 1), (ZOO, 2), (ZOO, 4), (ART, 5), (77, 5), (ART, 9), (ART, 99)]
SUBJECT_ROWS += [(ZOO, 6), (ART, 6)]

# The posts behind each figure.
FAULTS = {
    "rule.type_invalid": [10],
    "rule.stem_empty_or_over_2000": [6, 10],
    "rule.choices_not_list": [6, 7],
    "rule.choice_not_string": [8],
    "rule.choices_outside_2_8_or_empty": [9, 11],
    "rule.boolean_not_exactly_2": [8],
    "rule.choice_over_1000": [],
    "rule.choices_not_distinct": [8],
    "rule.correct_idx_missing_or_out_of_range": [8, 9, 10, 11],
    "rule.explanation_over_4000": [11],
    "rule.lang_invalid": [7],
    "rule.no_difficulty_term": [8],
    "rule.multiple_difficulty_terms": [9],
    "rule.difficulty_invalid": [10],
    "conformance.missing_meta": [10],
    "conformance.empty_explanation": [10],
    "drift.published_not_indexed": [6, 10],
    "drift.indexed_not_published": [4, 99],
    "drift.field_mismatch": [2],
    "drift.subject_mismatch": [5, 7],
}
FIGURES = {
    "conformance.scanned": 10,
    "conformance.rule_violations": 19,
    "drift.subject_rows_orphan_question": 2,
    "index.valid_rows": 5,
    "index.lang.en_GB": 1,
    "term.difficulty.easy": 4,
    "term.difficulty.expert": 1,
    "term.difficulty.none_count": 0,
    "term.difficulty.multi_count": 1,
    "choice_hist.0": 1,
    "choice_hist.2": 5,
    "choice_hist.3": 2,
    "subject.top20": [["art", 2], ["a-zoo", 2], ["arts", 0]],
    "dup.unique_fingerprints": 6,
    "dup.groups_publish_vs_draft": 1,
    "dup.group1": '3x [1/publish 2/publish 3/draft] "who s there"',
    "suff.any_capacity": 5,
    "suff.top12_prog_capacity": [["a-zoo", 3], ["art", 2], ["arts", 0]],
    "suff.can_satisfy_slugs": ["a-zoo"],
}


def rows_by_table():
    meta = [
        (post, f"qw_{key}", value)
        for post, (*_, values) in QUESTIONS.items()
        for key, value in values.items()
        if value is not None
    ]
    return {
        "options": [(1, "home", "https://quiz.example")],
        "posts": [(n, " ", one[0], one[1], "", "qw_question") for n, one in QUESTIONS.items()],
        "postmeta": [(900, 1, "qw_lang", "x"), *((n, *row) for n, row in enumerate(meta, 1))],
        "terms": [(n - 1, *names) for n, names in TERMS.items()],
        "term_taxonomy": [
            (n, n - 1, "qw_difficulty" if n < ZOO else "qw_subject", 0) for n in TERMS
        ],
        "term_relationships": [(n, term) for n, one in QUESTIONS.items() for term in one[2]],
        "qwizz_question_index": INDEX,
        "qwizz_question_subjects": SUBJECT_ROWS,
    }


def literal(value):
    return str(value) if isinstance(value, int) else "'" + value.replace("'", "''") + "'"


def write_dump(path):
    lines = []
    for table, rows in rows_by_table().items():
        columns = ", ".join(f"`{name}` text" for name in TABLES[table].split())
        values = ",\n".join(f"({', '.join(map(literal, row))})" for row in rows)
        lines.append(f"CREATE TABLE `x7_{table}` ({columns}) DEFAULT CHARSET=utf8mb4;")
        lines.append(f"INSERT INTO `x7_{table}` VALUES\n{values};")
    path.write_text("\n".join([*lines, "-- Dump completed\n"]), encoding="utf-8")
    return path


def test_every_figure_and_the_posts_behind_it():
    report = api.audit(bench=write_dump(Path("site.sql")), count=3, near=False)
    assert {key: report.metrics.get(key) for key in FIGURES} == FIGURES
    for key, posts in FAULTS.items():
        rule = key.partition(".")[2]
        named = [int(ref) for one in report.findings if one.rule == rule for ref in one.refs]
        assert (report.metrics[key], sorted(named)) == (len(posts), posts), key
