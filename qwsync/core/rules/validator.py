"""The plugin's validation rules. Lengths count characters, not bytes."""

from qwsync.core.report import Rule

_NOT_SERVED = "The plugin marks such a question invalid, and no quiz shows it."

TYPE_INVALID = Rule(
    "type_invalid",
    "error",
    what="The type is neither multiple nor boolean.",
    why=_NOT_SERVED,
    fix="Open the question, choose its type and save it.",
)
STEM = Rule(
    "stem_empty_or_over_2000",
    "error",
    what="The stem is blank or over 2,000 characters.",
    why=f"{_NOT_SERVED} The stem is the post's content, or its title if the content is blank.",
    fix="Write or shorten the stem.",
)
CHOICES_NOT_LIST = Rule(
    "choices_not_list",
    "error",
    what="The choices are missing, unreadable or not a list.",
    why="The site can't show them. A search-and-replace in SQL or in a dump is the usual cause: "
    "it leaves wrong lengths inside PHP-serialized values.",
    fix="Enter the choices again, and use wp search-replace for bulk edits.",
)
CHOICE_NOT_STRING = Rule(
    "choice_not_string",
    "error",
    what="A choice is stored as a number or a list, not as text.",
    why=_NOT_SERVED,
    fix="Enter the choices again, and make the importer that wrote them store text.",
)
CHOICE_COUNT = Rule(
    "choices_outside_2_8_or_empty",
    "error",
    what="There are fewer than 2 or more than 8 choices, or one is blank.",
    why=_NOT_SERVED,
    fix="Leave 2 to 8 choices, all filled in, and check that the key still names the right one.",
)
BOOLEAN_COUNT = Rule(
    "boolean_not_exactly_2",
    "error",
    what="A true/false question does not have exactly 2 choices.",
    why=_NOT_SERVED,
    fix="Give it two choices, or change its type to multiple.",
)
CHOICE_LENGTH = Rule(
    "choice_over_1000",
    "error",
    what="A choice is over 1,000 characters.",
    why=_NOT_SERVED,
    fix="Shorten the choice; background belongs in the explanation.",
)
CHOICES_NOT_DISTINCT = Rule(
    "choices_not_distinct",
    "error",
    what="Two choices are the same but for case or spacing.",
    why=f"{_NOT_SERVED} A player could pick the right words and be marked wrong.",
    fix="Replace or remove one of the two.",
)
KEY = Rule(
    "correct_idx_missing_or_out_of_range",
    "error",
    what="The key is missing, is not a whole number, or points outside the choices.",
    why="No answer can be marked right.",
    fix="Open the question, mark the right choice and save it.",
)
EXPLANATION_LENGTH = Rule(
    "explanation_over_4000",
    "error",
    what="The explanation is over 4,000 characters.",
    why=_NOT_SERVED,
    fix="Shorten the explanation.",
)
LANG = Rule(
    "lang_invalid",
    "error",
    what="The language is missing or is not a slug such as en or pt-BR.",
    why="Quizzes choose by language, so none finds the question.",
    fix="Set the language, with a hyphen and not an underscore.",
)
NO_DIFFICULTY = Rule(
    "no_difficulty_term",
    "error",
    what="The question has no difficulty term.",
    why="The plugin reads difficulty from the qw_difficulty taxonomy; post meta does not count.",
    fix="Assign easy, normal or hard.",
)
SEVERAL_DIFFICULTIES = Rule(
    "multiple_difficulty_terms",
    "error",
    what="The question has several difficulty terms.",
    why=_NOT_SERVED,
    fix="Remove all but one.",
)
DIFFICULTY_INVALID = Rule(
    "difficulty_invalid",
    "error",
    what="The difficulty is not easy, normal or hard.",
    why=_NOT_SERVED,
    fix="Assign one of the three. What other tools call medium is normal.",
)

VALIDATOR_RULES = tuple(value for value in list(vars().values()) if isinstance(value, Rule))
