"""Labels are judged only where the text is plain."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from qwsync.match.languages.codes import language_of, usual_spellings
from qwsync.match.languages.detector import detector
from qwsync.match.languages.labels import Labeller
from tests.support.translations import PAINTER, RIVER, asked, planted, scored, shared_questions


def labeller(questions):
    return Labeller([one.lang for one in questions], "en")


def relabelled(questions):
    return {one.question.ref: one.label for one in labeller(questions).wrong(questions)}


def test_the_planted_labels_are_found():
    found = relabelled(shared_questions("translations/bank.jsonl.gz"))
    assert scored(set(found.items()), set(planted()["wrong_lang"].items()))[2] >= 0.98


def test_english_trivia_raises_hardly_an_alarm():
    questions = shared_questions("trivia/opentriviaqa.jsonl.gz")
    assert len(relabelled(questions)) <= len(questions) / 2000


@pytest.mark.parametrize(
    ("stem", "right"),
    [
        (RIVER["de"][0], "de"),
        (RIVER["de"][0].upper(), "de"),
        (f"<p>{RIVER['fr'][0]}</p>", "fr"),
        (RIVER["ru"][0], "ru"),
        ("日本で一番高い山はどれですか？", "ja"),
        ("프랑스의 수도는 어디입니까?", "ko"),
        ("Ποια είναι η πρωτεύουσα της Γαλλίας;", "el"),
        ("Кто написал песню Hey Jude в 1968 году?", "ru"),
        ("Wat is de hoofdstad van Australië?", "nl"),
        ("Berlin ist die Hauptstadt von Deutschland.", "de"),
    ],
)
def test_a_plain_text_gets_its_language(stem, right):
    assert relabelled([asked(stem)]) == {"1": right}


@pytest.mark.parametrize(
    ("lang", "stem", "choices"),
    [
        ("en", "Veni, vidi, vici?", "Caesar|Nero"),
        ("de", "sin(x)^2 + cos(x)^2 = ?", "1|0"),
        ("de", "for i in range(10): print(i) if the value is not None", "a|b"),
        ("en", "Homo sapiens, Canis lupus familiaris, Felis catus?", "Mammals|Birds"),
        ("en", "“Ich bin ein Berliner, und darauf bin ich stolz”", "Kennedy|Reagan"),
        ("en", "Je pense, donc je suis. Who said it?", "Descartes|Kant"),
        ("en", "Who wrote El ingenioso hidalgo don Quijote de la Mancha?", "Cervantes|Zola"),
        ("de", "Wer sang I Want to Hold Your Hand?", "Beatles|Queen"),
        ("en", 'What does "Ich habe keine Ahnung, wo der Bahnhof ist" mean?', "a|b"),
        ("en", "Translate: Ich habe keine Ahnung, wo der Bahnhof ist.", "a|b"),
        ("en", "Ich ___ gestern mit meiner Schwester ins Kino gegangen.", "bin|habe"),
        ("en", "¿Dónde está la biblioteca?", "Where is the library?|Who is the librarian?"),
        ("en", "Je _ allé au marché avec ma mère hier soir.", "suis|ai"),
        ("de", "She has [...] to the shop with her mother.", "gone|went"),
        ("en", "What does 你好，你今天过得怎么样 mean?", "Hello|Bye"),
        ("en", "Meaning of Я люблю читать книги по вечерам?", "Reading|Sleeping"),
        ("hi-Latn", "Bharat ka sabse bada rajya kaun sa hai?", "a|b"),
        ("sr", "Koji je glavni grad Francuske?", "Pariz|Lion"),
    ],
)
def test_a_text_in_doubt_keeps_its_label(lang, stem, choices):
    assert relabelled([asked(stem, choices, lang)]) == {}


def test_a_subject_that_teaches_the_language_keeps_its_labels():
    for subject in ("german-for-beginners", "german-lesson-2", "cours-allemand"):
        assert relabelled([asked(*RIVER["de"], subjects=(subject,))]) == {}
    assert relabelled([asked(*RIVER["de"], subjects=("german-rivers",))]) == {"1": "de"}


def test_the_right_label_is_spelt_as_the_bank_spells_it():
    assert relabelled([asked(*RIVER["de"]), asked(*PAINTER["de"], "de-CH", "2")]) == {"1": "de-CH"}


def test_a_language_that_the_detector_lacks_is_not_judged():
    questions = [asked(*RIVER["de"], "tlh")]
    assert (relabelled(questions), labeller(questions).unknown) == ({}, {"tlh": 1})


@pytest.mark.parametrize(
    ("stems", "labels"),
    [
        ([RIVER["de"][0], PAINTER["de"][0], "2 + 2?"], ["de", "de", "de"]),
        ([RIVER["de"][0], RIVER["en"][0], "2 + 2?"], ["de", "en", None]),
        (["Which is a conifer?", "Which equals 12?"], ["en", "en"]),
        (["2 + 2?", "Au?"], [None, None]),
        ([], []),
    ],
)
def test_a_file_gives_its_language_unless_it_is_mixed(stems, labels):
    assert labeller([]).guess([asked(stem, lang=None) for stem in stems]) == labels


@given(st.lists(st.text(), max_size=4), st.text(max_size=8))
def test_any_text_can_be_judged(stems, label):
    questions = [asked(stem, lang=label) for stem in stems]
    assert len(labeller(questions).guess(questions)) == len(stems)
    assert label not in relabelled(questions).values()


def test_the_detector_agrees_with_its_library_with_and_without_a_cache(tmp_path, monkeypatch):
    stems = [stem for stem, _ in RIVER.values()]
    library = LanguageIdentifier.from_model_file(MODEL_FILE)
    (tmp_path / "a file").touch()
    for home in ("a file", "new", "new"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / home))
        fresh = detector.__wrapped__()
        best = [fresh.codes[at] for at in fresh.scores(stems).argmax(axis=1)]
        assert best == [library.classify(stem)[0] for stem in stems] == list(RIVER)


@pytest.mark.parametrize("label", ["de", "DE", "ger", "deu", "de_DE", "German", "Deutsch", " de"])
def test_spellings_of_one_language(label):
    assert language_of(label) == "de"


@pytest.mark.parametrize(
    ("counts", "usual"),
    [
        ({"de": 1, "DE": 5, "ger": 9, "de_DE": 2}, {"DE": "de", "ger": "de", "de_DE": "de"}),
        ({"pt": 3, "pt-BR": 3}, {}),
        ({"pt-BR": 3, "pt_BR": 1, "pt": 1}, {"pt_BR": "pt-BR"}),
        ({"eng": 3}, {"eng": "en"}),
        ({"ger": 3}, {}),
        ({"fr_FR": 1}, {"fr_FR": "fr"}),
    ],
)
def test_usual_spellings(counts, usual):
    assert usual_spellings(counts, "en") == usual


@given(
    st.dictionaries(
        st.from_regex(r"(de|DE|ger|en|pt)([-_](DE|at|BR))?", fullmatch=True), st.integers(1, 3)
    )
)
def test_respelling_once_is_enough(counts):
    usual = usual_spellings(counts, "en")
    assert usual_spellings({usual.get(label, label): n for label, n in counts.items()}, "en") == {}
