"""Writing flaws. A fault can change who gets a question right; a matter of style can't."""

from qwsync.core.report import Rule

KEY_CONTRADICTS_EXPLANATION = Rule(
    "key_contradicts_explanation",
    "error",
    what="The explanation gives another choice than the key as the answer.",
    why="One of the two is wrong. If it is the key, players lose the point for the right answer.",
    fix="Look the answer up, then move the key or rewrite the explanation.",
)
ALL_OF_THE_ABOVE = Rule(
    "all_of_the_above",
    "warning",
    what='A choice says "all of the above", in some wording.',
    why="It is the key more often than not, and knowing two of the choices settles it.",
    fix="Ask for one thing, and replace the choice with a plausible wrong one.",
)
NONE_OF_THE_ABOVE = Rule(
    "none_of_the_above",
    "warning",
    what='A choice says "none of the above", in some wording, or just "None".',
    why="A player can be right without knowing the answer.",
    fix="Put the real answer, or a plausible wrong one, in its place.",
)
COMBINED_CHOICES = Rule(
    "combined_choices",
    "warning",
    what='Choices combine statements, as in "I and III only".',
    why="Knowing one statement rules out several choices, so it tests elimination.",
    fix="Ask about each statement in a question of its own.",
)
LONGEST_KEY = Rule(
    "longest_key",
    "warning",
    what="The key is the longest choice, by enough to catch the eye.",
    why="Players who don't know the answer pick the long one.",
    fix="Give the wrong choices as much detail as the key.",
)
ABSOLUTE_TERM = Rule(
    "absolute_term",
    "warning",
    what='A choice has an absolute term, such as "always" or "never".',
    why="Few things are always so, and players rule such choices out unread.",
    fix="Drop the term, or use it in every choice.",
)
VAGUE_TERM = Rule(
    "vague_term",
    "warning",
    what='A choice has a vague term, such as "often" or "some".',
    why="A hedged choice is hard to call wrong, and readers differ on how often is often.",
    fix="Say how much or how often, or drop the term.",
)
NEGATIVE_STEM = Rule(
    "negative_stem",
    "warning",
    what='The sentence that asks is negative: "not", "except", "false".',
    why="Players who know the subject miss the one word and answer the opposite question.",
    fix="Ask for what is so. If the negative must stay, write it in capitals.",
    is_style=True,
)
FILL_IN_BLANK = Rule(
    "fill_in_blank",
    "warning",
    what="The stem has a blank to fill.",
    why="The player must try every choice in the sentence.",
    fix="Rewrite the stem as a whole question.",
    is_style=True,
)
UNORDERED_NUMBERS = Rule(
    "unordered_numbers",
    "warning",
    what="Numeric choices neither rise nor fall.",
    why="A player who has the answer must still hunt for it.",
    fix="`qwsync fix --sort-numbers` sorts them on a site, and the key follows its choice.",
    is_style=True,
)
STEM_WORD_IN_KEY = Rule(
    "stem_word_in_key",
    "warning",
    what="The key repeats more of the stem than any wrong choice, and a word that none has.",
    why="Matching words finds the key.",
    fix="Reword the key, or use the word in the wrong choices too.",
)
KEY_IN_STEM = Rule(
    "key_in_stem",
    "warning",
    what="The whole key, and no wrong choice, stands in the stem.",
    why="The question answers itself.",
    fix="Take the key out of the stem. If it is a trick question, leave it.",
)
ARTICLE_CUE = Rule(
    "article_cue",
    "warning",
    what='The stem ends in "a" or "an", which fits the key and rules out a wrong choice.',
    why="Grammar removes choices for a player who knows nothing.",
    fix='Move the article into the choices, or write "a/an".',
)
EQUIVALENT_CHOICES = Rule(
    "equivalent_choices",
    "error",
    what="Two choices are one value, such as 0.5 and 1/2.",
    why="Either a right answer is marked wrong, or both choices can be ruled out unread.",
    fix="Replace one of them with another value.",
)
ORDER_DEPENDENT = Rule(
    "order_dependent",
    "warning",
    what='A choice names others by letter or place, as in "both A and C".',
    why="Once the choices are shuffled or shown without letters, it means something else.",
    fix="Spell out what the choice refers to.",
)
TIME_BOUND = Rule(
    "time_bound",
    "warning",
    what='The stem says "currently", "latest" or the like, and gives no year.',
    why="The key goes out of date, and nobody is told.",
    fix='Name the year: "As of 2024, …".',
)
MOJIBAKE = Rule(
    "mojibake",
    "error",
    what="Text was decoded with the wrong character set.",
    why="Players see Ã© for é, or a replacement mark where a character was lost.",
    fix="Export the source again as UTF-8, or retype the damaged words.",
)

FLAW_RULES = tuple(value for value in list(vars().values()) if isinstance(value, Rule))
