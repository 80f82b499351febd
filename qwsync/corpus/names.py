"""What a heading or JSON key means.

Names in English, German, French and Spanish decide. Words of other languages are only hints, which
the content must bear out.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, lru_cache

_CHOICE = (
    "(?:answer(?:option|choice)|antwort(?:option|moglichkeit)|option|opt|choice|answer|ans"
    "|alternative|response|antwort|auswahl|moglichkeit|reponse|choix|proposition|opcion|respuesta|alternativa)"
)
_LABEL = "(?P<label>[a-j]|[0-9]{1,2})"
_WHY = "(?:explanation|feedback|rationale|erklarung|explication|explicacion)"
_WRONG = (
    "(?:(?:wrong|incorrect|false)(?:answer|option|choice)s?|wrong|incorrect|distractors?"
    "|falsche?(?:antwort(?:en)?)?|distraktor(?:en)?|(?:mauvaise|fausse)s?reponses?|distracteurs?"
    "|reponses?(?:fausse|incorrecte)s?|(?:respuestas?|opcion(?:es)?)?incorrectas?|distractores)"
)

# Patterns for a name without case, accents and spaces. Within a role, the best comes first.
_ROLES = {
    "stem": (
        "(?:question|item)?stem",
        "questiontext|textofthequestion|fragetext|fragentext|fragestellung|enonce|enunciado"
        "|(?:texte|intitule|libelle)dela?question|textodelapregunta",
        "(?:quiz|[0-9])?(?:question|frage)|pregunta",
        "questions|fragen|preguntas|q|prompt|prompttext|question(?:title|body)|intitule",
        "statement|aussage|affirmation|afirmacion",
    ),
    "vague_stem": ("text|texte|texto", "title|titel|titre|titulo|query|aufgabe"),
    "choices": (
        "(?:answer|possible)?(?:choices|options)|opts|alternatives|possibleanswers|optionen"
        "|antwort(?:moglichkeiten|optionen)|propositions|opciones|alternativas",
        "answers|responses|antworten|reponses|respuestas",
        "option|choice|choix|opcion|auswahl|proposition|alternativa|antwortmoglichkeit",
    ),
    "choice": (
        f"{_CHOICE}(?:s|en|es)?(?:no)?{_LABEL}(?:text)?",
        f"(?:a|op)?{_LABEL}",
        f"(?P<label>[0-9]){_CHOICE}",
    ),
    "wrong": (f"{_WRONG}{_LABEL}?",),
    "flag": (f"{_CHOICE}?{_LABEL}(?:is)?correct", f"(?:is)?correct{_LABEL}"),
    "key": (
        f"(?:qw)?(?:correct|right){_CHOICE}?s?(?:idx|index|position|no|number|letter|label|id|key|text)?"
        "|answer(?:idx|index|position|no|number|letter|label|id|key|text|correct)"
        "|(?:richtige?|korrekte?)(?:antwort(?:en)?|option|losung)?|bonnes?reponses?|corrige"
        "|iscorrect|correctness"
        "|losungsbuchstabe|numerodelabonnereponse"
        "|(?:reponse|option|choix)?correcte?|reponse(?:juste|exacte)|(?:respuesta|opcion)?correcta",
        "answer|ans|antwort|reponse|respuesta|cop",
        "key|solution|losung|solucion|clave",
    ),
    # These names are a key only beside a list of choices that has no other.
    "data_set_key": ("gold(?:label|index|idx)?|label|target",),
    # These are a key only where there are neither choices nor another key.
    "truth_key": (
        "true(?:or)?false|(?:wahr|richtig)(?:oder)?falsch|vrai(?:ou)?faux|verdaderoo?falso",
    ),
    "choice_explanations": (
        f"{_WHY}{_CHOICE}?{_LABEL}",
        f"{_CHOICE}?{_LABEL}{_WHY}",
        f"(?:choice|option){_WHY}s?|{_WHY}s",
    ),
    "explanation": (
        "(?:answer)?explanation(?:text)?|erklae?rung|erlauterung|explication|explicacion",
        "(?:general|answer)?feedback|rationale|explain|begrundung|justification|justificacion"
        "|retroalimentacion|ruckmeldung|why|spiegazione|explicacao|uitleg|wyjasnienie"
        "|объяснение|пояснение|解析|解説",
    ),
    "type": ("(?:question|q)?type|(?:frage|fragen)?typ|tipo|typedequestion|tipodepregunta",),
    "lang": ("lang|language(?:code)?|locale|sprache|langue|idioma",),
    "difficulty": (
        "difficulty(?:level)?|schwierigkeit(?:sgrad)?|difficulte|dificultad",
        "level|niveau|nivel",
    ),
    "subjects": (
        "subjects?(?:name|slug)?|fach|matiere|sujet|materia|asignatura",
        "categor(?:y|ies|ie|ia|ias)(?:name|slug)?|kategorien?",
        "topics?|thema|themen|themes?|temas?",
        "tags",
    ),
    "source": ("source(?:name|url)?|quelle|fuente",),
    "id": ("(?:question|q|item|source|opentdb)?id|uuid|uid", "(?:question)?(?:no|nr|number)"),
    "passage": ("(?:reading)?passage(?:text)?|context|stimulus|article|lesetext|pasaje",),
    "grade": ("grade(?:level)?|klasse|klassenstufe|classe|grado",),
    "standard": ("standard(?:code|id)?|estandar",),
    "code": ("(?:question|source)?code(?:snippet|block|text|content|example)?|snippet",),
    "image": ("(?:question)?(?:image|img|picture)(?:url|link|file)?|bild|imagen",),
}
_KEY_HINT = re.compile(
    "(?<!in)(?:corr?e[ck]?t|corrett|right)|richtig|answer|antwo|solu[tzc]|lo?e?sung|^key|^ok$|gabarito"
    "|giust|esatt|rispost|respost|respuest|reponse|juist|poprawn|prawid|spravn|dogru|cevap|helyes"
    "|kunci|jawab|benar|dapan|odpow|правил|верн|ответ|відпов|答案|答え|正确|正確|正解|정답"
)
_ANSWER_WORD = "answer|antwo|r[ie]sposta?|respuest|reponse|odpow|cevap|jawab|ответ|відпов|答案"
_STEM_HINT = re.compile(
    "quest|frage|domand|pergunt|pregunt|enunci|pytani|vraag|otazk|kerdes|soru|soal|pertanyaan|cauhoi"
    "|intrebar|fraga|kysymys|вопрос|питан|题目|題目|题干|題幹|问题|問題|문제|سوال"
)
_MEASURE = re.compile(
    "point|punkt|punt[io]|ponto|score|mark|weight|gewicht|time|zeit|sec|level|livell|stufe|diff"
    "|page|seite|pagin|week|round|chapter|kapitel|unit|lesson|order|rank|rating|value|count|балл"
)
PLAIN_ANSWER = 1  # the rank of `Answer` among keys; where it repeats, it heads the choices
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CORRECT_AS_ONE_WORD = re.compile("[Cc]orrect[ae]|CORRECT[AE]")  # unlike the flag "Correct A"
_HINT = re.compile(r"\s[-–—]\s|[\r\n:,(]")
_LANGUAGE = re.compile(r"(.+?)[\s_.(-]+(en|de|fr|es|it|pt|nl|pl|ru|tr|zh|ja|ko|ar|hi)\)?", re.I)
UNNAMED = re.compile(r"column [0-9]+")  # the name of a column without a heading
_REPEAT = re.compile(r" \[\d+\]$")
_LONGEST_NAME = 300


@dataclass(frozen=True)
class Meaning:
    role: str
    rank: int = 0
    label: str | None = None  # the `b` of `Option B`
    lang: str | None = None  # the `en` of `question_en`


@cache
def _patterns() -> list[tuple[str, int, re.Pattern[str]]]:
    """Compiled on first use, since most commands load this module and read no file."""
    return [
        (role, rank, re.compile(pattern))
        for role, patterns in _ROLES.items()
        for rank, pattern in enumerate(patterns)
    ]


def compact(name: str) -> str:
    """Only the letters and digits of a name, without case and accents."""
    decomposed = unicodedata.normalize("NFKD", name.replace("#", "no").casefold())
    return "".join(filter(str.isalnum, decomposed))


def repeated(name: str, occurrence: int) -> str:
    """The name of a column whose heading an earlier column has too."""
    return f"{name} [{occurrence}]"


def unrepeated(name: str) -> str:
    return _REPEAT.sub("", name)


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    """The meaning of a heading or dotted JSON path; the longest tail that has one decides."""
    if len(name) > _LONGEST_NAME:
        return None
    name = unrepeated(name).strip()
    steps = [name] if " " in name else name.split(".")
    for depth in range(len(steps)):
        found = _with_language(".".join(steps[depth:]))
        if found and depth and found.role == "vague_stem":
            return None
        if found:
            return replace(found, rank=found.rank + 10 * depth)
    return None


def _with_language(name: str) -> Meaning | None:
    suffixed = _LANGUAGE.fullmatch(name)
    if suffixed and (found := _without_hints(suffixed[1])):
        return replace(found, lang=suffixed[2].lower())
    return _without_hints(name)


def _without_hints(name: str) -> Meaning | None:
    for wording in (name, _BRACKETS.sub("", name), _HINT.split(name)[0]):
        word = compact(wording)
        if _CORRECT_AS_ONE_WORD.fullmatch(wording.strip()):
            return Meaning("key")
        for role, rank, pattern in _patterns():
            if match := pattern.fullmatch(word):
                return Meaning(role, rank, match.groupdict().get("label"))
    return None


def hints_at_key(name: str) -> bool:
    """Whether a name has a word for "right" or "answer" in it."""
    word = compact(name)
    return bool(_KEY_HINT.search(word)) and not re.search("user|student|given|count|wrong", word)


def is_right_answer(name: str) -> bool:
    """Whether a name is little more than the words for "right" and "answer"."""
    rest, count = re.subn(_ANSWER_WORD, "", compact(name), count=1)
    return bool(count) and (not rest or (len(rest) < 13 and bool(_KEY_HINT.search(rest))))


def hints_at_stem(name: str) -> bool:
    return bool(_STEM_HINT.search(compact(name)))


def names_a_measure(name: str) -> bool:
    """Whether a name is one for points, levels or other small numbers."""
    return bool(_MEASURE.search(compact(name)))
