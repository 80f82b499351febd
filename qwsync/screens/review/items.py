"""What a review asks about: as for the other screens, but with matching items too."""

from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.core.rules.reading import RECORD_UNSUPPORTED
from qwsync.corpus.model import Library
from qwsync.screens.material import Material, nothing_to_screen
from qwsync.screens.review.outcomes import Item


def items_of(material: Material, checks: frozenset[str], results: Results) -> list[Item]:
    items = _of_files(material.library, checks, results) if material.library else []
    items += [Item(question, checks) for question in material.on_bench or ()]
    if not any(item.is_answerable for item in items):
        raise nothing_to_screen("There is no question with a key to review.", results)
    return items


def _of_files(library: Library, checks: frozenset[str], results: Results) -> list[Item]:
    """Also takes back the findings that call a matching item unsupported."""
    items, matching_refs = [], set()
    for entry in library.entries:
        if isinstance(entry, Question):
            items.append(Item(entry, checks))
        elif entry.as_questions:
            matching_refs.add(entry.ref)
            items += [Item(part, checks, is_matching=True) for part in entry.as_questions]
    results.findings = [
        finding
        for finding in results.findings
        if finding.rule != RECORD_UNSUPPORTED.id or not matching_refs.issuperset(finding.refs)
    ]
    return items
