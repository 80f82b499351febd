"""Written cases. Each is judged in a bank of two, in both orders."""

import pytest

from qwsync.core.question import Question
from qwsync.match.pairs import find_pairs


def ask(text, lang="en", ref="1"):
    """`stem | answer | wrong | ...`"""
    stem, *choices = (part.strip() for part in text.split(" | "))
    return Question(ref, stem, (*choices, f"other {ref}"), 0, lang=lang)


def relation(a, b):
    a, b = (
        one if isinstance(one, Question) else ask(one, ref=ref)
        for one, ref in zip((a, b), "12", strict=True)
    )
    forward, backward = ([pair.relation for pair in find_pairs(two)] for two in ([a, b], [b, a]))
    assert forward == backward
    return forward[0] if forward else None


def cases(text):
    """Two lines a case."""
    return [tuple(map(str.strip, case.split("\n"))) for case in text.strip().split("\n\n")]


DUPLICATES = """
Who painted the 'Mona Lisa'? | Leonardo da Vinci
who painted  the “Mona Lisa” | leonardo da vinci.

<p>Which <b>caf&eacute;</b> is oldest?</p> | Le Procope
Which café is oldest ? | Le Procope

What is 2+2? | 4
What is 2 + 2 ? | 4

What is 7−2? | 5
What is 7 - 2? | 5

Which U.S. state is best-known for lobster? | Maine
Which US state is best known for lobster: | Maine

The ___ is Earth's satellite. | Moon
The ______ is Earth’s satellite | Moon

Wie heißt die größte Straße Münchens? | Dachauer Straße
WIE HEISST DIE GRÖSSTE STRASSE MÜNCHENS | Dachauer Strasse

中国的首都是哪里？ | 北京
中国的 首都是哪里? | 北京。

भारत की राजधानी क्या है? | नई दिल्ली
भारत की  राजधानी क्या है। | नई दिल्ली
"""

CONFLICTS = """
What is the capital of Australia? | Canberra | Sydney
What is the capital of Australia | Sydney | Perth

Bats are blind. | False | True
Bats are blind. | True | False

Bats are blind. | No | Yes
Bats are blind. | True | False

What is the symbol of cobalt? | Co | CO
What is the symbol of cobalt? | CO | Co

What is the derivative of cos(x)? | -sin(x) | sin(x)
What is the derivative of cos(x)? | sin(x) | -sin(x)

Which language did Microsoft design? | C# | C++
Which language did Microsoft design? | C++ | C#

Which city is in Mexico? | Mexico City | New Mexico City
Which city is in Mexico? | New Mexico City | Mexico City
"""

NEAR = """
Which compound is responsible for the heat of chili peppers? | Capsaicin
Which compound is responsible for the pungent heat of hot chili peppers? | Capsaicin

What is the currency of India? | Rupee
Which currency is used in India? | Indian rupee

What is the currency of India? | Rupee
What is the currency of India? | The Indian rupee

How many legs does a spider have? | 8
A spider has how many legs? | Eight

Who composed Swan Lake? | Tchaikovsky
Swan Lake was composed by whom? | Tschaikovsky

What is the largest planet in our solar system? | Jupiter
Which planet in the Solar System is the biggest? | Jupiter

Who wrote Hamlet? | Shakespeare
Who is the author of the play Hamlet? | William Shakespeare

What is the capital of Australia? | Canberra
What is the captial of Australia? | Canberra

In which year did World War II end? | 1945
When did World War II end? | 1945

Which of these is not a mammal? | Shark
Which animal is NOT a mammal? | Shark

The Great Wall of China is visible from the Moon. | False
True or false: the Great Wall of China is visible from the Moon. | False

An adult human has thirty-two teeth. | True
An adult human has 32 teeth. | True

A kilogram is one thousand grams. | True
A kg is 1,000 grams. | Yes

Over 2.5 million people live in Rome. | True
Over 2,500,000 people live in Rome. | True

Water covers about 70% of the Earth. | True
Water covers about seventy per cent of the Earth. | True

Alaska was the 49th state to join the U. S. | True
Alaska was the forty-ninth state to join the United States of America. | True

Spain stayed neutral in WWII. | True
Spain stayed neutral in the Second World War. | True

Henry VIII had six wives. | True
Henry 8 had 6 wives. | True

The FBI has its headquarters in Washington. | True
The Federal Bureau of Investigation has its headquarters in Washington. | True

Marie Curie received two Nobel Prizes in different sciences. | True
Marie Curie earned two Nobel Prizes in different sciences. | True

Which president was elected four times? | FDR
Which president was elected 4 times? | Franklin D. Roosevelt

Who led the Argonauts to Colchis? | Jason of Iolcus
Which hero led the Argonauts to Colchis? | Jason of Iolkos

Who painted Guernica? | Picasso
Born in Málaga, this founder of Cubism painted Guernica for the Paris fair of 1937. | Picasso

What is the deepest lake? | Baikal
It never freezes in June, lies in Siberia, and is the deepest lake. | Baikal

Where did the recipe for German chocolate cake originate? | Texas
Odd but true: the German chocolate cake recipe did not originate in Bavaria, Europe. | Texas

What is 12 × 12? | 144
Calculate 12×12. | 144

Wie heißt die Hauptstadt von Österreich? | Wien
Was ist die Hauptstadt Österreichs? | Wien

世界上最高的山峰是什么？ | 珠穆朗玛峰
世界上海拔最高的山峰是什么？ | 珠穆朗玛峰

भारत की राजधानी क्या है? | नई दिल्ली
भारत देश की राजधानी कौन सी है? | नई दिल्ली
"""

SAME_STEM = """
Which of these is a mammal? | Whale | Shark
Which of these is a mammal? | Bat | Crow

Which of these is a fruit? | All of these | Apple | Pear
Which of these is a fruit? | All of these | Mango | Lime

Which of these is a vitamin? | Vitamin A | Iron
Which of these is a vitamin? | Vitamin C | Zinc

Which of these was a king of England? | Henry VII | Otto
Which of these was a king of England? | Henry VIII | Olaf

Which of these is a country? | Gambia | Paris
Which of these is a country? | Zambia | Rome

Which of these is an integer? | 5 | 0.5
Which of these is an integer? | -5 | 1.5
"""

UNRELATED = """
What is 2+2? | 4 | 0
What is 2-2? | 0 | 4

What is 2+2? | 4
What is 2*2? | 4

What is 2²? | 4 | 22
What is 22? | 22 | 4

What is 0+0? | 0
What is 0-0? | 0

What is 1.5 rounded up to tens? | 10
What is 15 rounded up to tens? | 10

Is C++ an object-oriented programming language? | Yes
Is C# an object-oriented programming language? | Yes

Which keyword declares a class in C++? | class
Which keyword declares a class in C#? | class

Which keyword declares a constant in C++? | const
Which keyword declares a constant in C? | const

What does the <b> tag do? | Bold | Italic
What does the <i> tag do? | Italic | Bold

Is x < y when x is negative and y is its square? | Yes
Is x <= y when x is negative and y is its square? | Yes

Which of these is a mammal? | Dolphin
Which of these is not a mammal? | Dolphin

Which of these planets has rings? | Mars
Which of these planets doesn't have rings? | Mars

Which of these statements about the Moon is correct? | It has no air
Which of these statements about the Moon is incorrect? | It has no air

The Sun is a star of the main sequence. | True
The Sun is not a star of the main sequence. | True

Welches dieser Tiere ist ein Säugetier? | Wal
Welches dieser Tiere ist kein Säugetier? | Wal

下列哪个是哺乳动物？ | 鲸
下列哪个不是哺乳动物？ | 鲸

इनमें से कौन स्तनपायी है? | व्हेल
इनमें से कौन स्तनपायी नहीं है? | व्हेल

What is the official language of Egypt? | Arabic
What is the official language of Morocco? | Arabic

埃及的官方语言是什么？ | 阿拉伯语
摩洛哥的官方语言是什么？ | 阿拉伯语

Which country won the football World Cup in 1958? | Brazil
Which country won the football World Cup in 1962? | Brazil

Which country won the first football World Cup held in Mexico? | Brazil
Which country won the second football World Cup held in Mexico? | Brazil

Which country surrendered at the end of World War I? | Germany
Which country surrendered at the end of World War II? | Germany

How many legs does an adult domestic dog have? | 4
How many legs does an adult domestic cat have? | 4

An adult human has thirty-two teeth. | False
An adult human has thirty-six teeth. | False

Spain stayed neutral in WWI. | True
Spain stayed neutral in the Second World War. | True

The adult domestic dog has four legs and one tail. | True
The adult domestic cat has four legs and one tail. | True

Edinburgh lies north of the city of London in Britain. | False
Edinburgh lies south of the city of London in Britain. | False

Penguins live in Antarctica. | True
Penguins live only in Antarctica. | True

Which actor voiced the lion in the 2005 animated film Savanna? | Sam Ode
Which actor voiced the hero in the 2011 animated film Tundra? | Sam Ode

Which mountains cover most of Austria? | The Alps
Which mountain range covers over half of Switzerland? | The Alps

Which band recorded Revolver, number 3 on the magazine's list of great albums? | The Beatles
Which band recorded Help, number 266 on the magazine's list of great albums? | The Beatles

Who wrote Hamlet? | Shakespeare
Who wrote Macbeth? | Shakespeare

What is the capital of France? | Paris
In which city is the Louvre? | Paris

Which planet is the largest in the solar system? | Jupiter
Which planet has the Great Red Spot? | Jupiter

Which planet of the solar system is the hottest? | Venus
Which planet of the solar system is called the Evening Star? | Venus

Water boils at 100 degrees Celsius at sea level. | True
Water freezes at 0 degrees Celsius at sea level. | True

Paris is north of Rome. | False
Paris is south of Rome. | False

What are the colours of the flag of Poland? | Red and white
What are the colours of the flag? | Red

What is the area of a field 12 m long and 3 m wide? | 36
What is the area of a field 9 m long and 4 m wide? | 36
"""


@pytest.mark.parametrize(
    ("expected", "a", "b"),
    [
        (expected, *case)
        for expected, text in [
            ("duplicate", DUPLICATES),
            ("conflict", CONFLICTS),
            ("near", NEAR),
            ("same_stem", SAME_STEM),
            (None, UNRELATED),
        ]
        for case in cases(text)
    ],
)
def test_relation(expected, a, b):
    assert relation(a, b) == expected


def test_all_of_these_is_a_duplicate_only_with_the_same_choices():
    def fruit(*choices):
        return Question("1", "Which is a fruit?", (*choices, "All of these"), len(choices))

    assert relation(fruit("Apple", "Pear"), fruit("pear", "Apple")) == "duplicate"
    assert relation(fruit("Apple", "Pear"), fruit("Lime", "Plum")) == "same_stem"


@pytest.mark.parametrize(
    ("stem", "expected"),
    [("Who wrote Faust?", "duplicate"), ("Faust was written by whom?", "near")],
)
@pytest.mark.parametrize(("lang", "related"), [("EN", True), (None, True), ("de", False)])
def test_languages_must_match_or_be_unknown(stem, expected, lang, related):
    found = relation(ask("Who wrote Faust? | Goethe"), ask(f"{stem} | Goethe", lang))
    assert found == (expected if related else None)


def test_a_broken_key_is_never_a_duplicate_or_a_conflict():
    whole = ask("Who wrote Faust? | Goethe | Schiller")
    broken = Question("2", whole.stem, whole.choices, None)
    assert relation(whole, broken) == "same_stem"
    assert relation(broken, Question("3", whole.stem, (), None)) == "same_stem"


def test_stems_with_no_text_are_unrelated():
    assert relation("??? | Yes", "... | Yes") is None
