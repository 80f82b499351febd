"""Answer leaks. Each is a way to find a set's keys without knowing its subject."""

from qwsync.core.report import Rule

_AGAIN = "Then screen the whole export again, not a preview."
_REWRITE = (
    "Keep each key and rewrite its wrong choices: within three words of the key's length, of the "
    "key's kind, drawn from elsewhere in the same material, and wrong for a reason that can be "
    f"stated. {_AGAIN}"
)

LEAK_CHARS = Rule(
    "leak_chars",
    "error",
    what="The length of a choice gives the key away.",
    why="Writers qualify the right answer and dash off the others, and players soon notice.",
    fix=_REWRITE,
)
LEAK_WORDS = Rule(
    "leak_words",
    "error",
    what="The number of content words gives the key away.",
    why="A player can pick the most detailed choice, or the barest, and beat chance.",
    fix=_REWRITE,
)
LEAK_ECHO = Rule(
    "leak_echo",
    "error",
    what="How much a choice repeats the stem gives the key away.",
    why="A player can match words between stem and choices without understanding either.",
    fix=_REWRITE,
)
LEAK_ABSTRACT = Rule(
    "leak_abstract",
    "error",
    what="Abstract nouns, such as those in -tion and -ity, give the key away.",
    why="The key sounds more like a textbook than its wrong choices do, or less.",
    fix=_REWRITE,
)
LEAK_DIGIT = Rule(
    "leak_digit",
    "error",
    what="Whether a choice has a digit gives the key away.",
    why="One exact figure among loose phrases stands out, and so does the reverse.",
    fix=_REWRITE,
)
LEAK_PROPER = Rule(
    "leak_proper",
    "error",
    what="Capitalised words give the key away.",
    why="One name among common nouns stands out, and so does a key typed in another style.",
    fix=_REWRITE,
)
LEAK_POSITION = Rule(
    "leak_position",
    "error",
    what="The place of a choice gives the key away.",
    why="Wherever choices are shown as stored, always picking one place beats chance.",
    fix=f"Shuffle the choices, once any that name others by place are reworded. {_AGAIN}",
)
LEAK_GUESSER = Rule(
    "leak_guesser",
    "error",
    what="No single feature gives the key away, but a player who never reads a stem beats chance.",
    why='Habits add up, such as keys that are a middle number or "all of the above".',
    fix=f"Look for such a habit in the keys, and rewrite the wrong choices around it. {_AGAIN}",
)
