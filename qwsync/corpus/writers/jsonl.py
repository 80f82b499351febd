"""JSON Lines: a question a line, as `read` prints it, with the post that it came from."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from qwsync.corpus.choices import has_running_labels
from qwsync.corpus.records import tidied
from qwsync.corpus.writers.interface import (
    Home,
    Outgoing,
    Writer,
    lasting_choices,
    write_blocks,
)

_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # at which some programs split


def _line(one: Outgoing, home: Home) -> str:
    question = one.question
    is_labelled = has_running_labels(list(map(tidied, question.choices)))
    record = {
        "ref": question.ref,
        "type": question.type,
        "stem": question.stem,
        "choices": lasting_choices(question) if is_labelled else question.choices,
        "correct_idx": question.correct_idx,
        "explanation": question.explanation or None,
        "lang": question.lang,
        "difficulty": question.difficulty,
        "subjects": question.subjects,
        "source": question.source,
        "qwsync_status": one.status,
        "qwsync_post": question.ref,
        "qwsync_site": home.url,
        "qwsync_digest": one.digest,
    }
    line = json.dumps(record, ensure_ascii=False)
    return _OTHER_LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_line(one, home) for one in questions))


JSONL = Writer("JSON Lines", _write, lambda _: None, "a second difficulty, or a broken key")
