"""subjects.yaml: the tree of subjects, as lists of slug, name and children."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote, unquote

from qwsync.core.words import excerpt
from qwsync.corpus.formats.yaml_text import YamlLine, entry
from qwsync.corpus.pulled import one_document
from qwsync.corpus.records import BadFileError
from qwsync.plan.changes import SubjectFields
from qwsync.sync.trees import Tree, ancestors

_KEYS = {"slug", "name", "children"}


def readable_slug(slug: str) -> str:
    """WordPress stores the letters of other scripts as %d0%b8. A file shows the letters."""
    if "%" not in slug:
        return slug
    letters = unquote(slug)
    return letters if quote(letters).lower() == slug else slug


def parse_subjects(text: str) -> Tree:
    """By slug, as it is typed, and in the file's order."""
    tree: Tree = {}
    _take(one_document(text), None, tree)
    return tree


def _take(entries: object, parent: str | None, tree: Tree) -> None:
    where = f"under {excerpt(parent)}" if parent else "at the top"
    if not isinstance(entries, list):
        raise BadFileError(f"what is {where} is no list; start each subject with `- slug:`")
    for number, one in enumerate(entries, start=1):
        values = one if isinstance(one, dict) else {}
        slug, name = values.get("slug"), values.get("name")
        if not (isinstance(slug, str) and isinstance(name, str) and values.keys() <= _KEYS):
            raise BadFileError(
                f"subject {number} {where} needs a slug and a name, and may only have children too"
            )
        if slug in tree:
            raise BadFileError(f"it has the slug {excerpt(slug)} twice; remove or change one")
        tree[slug] = SubjectFields(slug, name, parent)
        _take(values.get("children") or [], slug, tree)


def subject_lines(tree: Tree) -> list[YamlLine]:
    """In the order of the slugs, so that every clone writes the same."""
    children = defaultdict(list)
    for key in sorted(tree, key=lambda key: tree[key].slug):
        is_in_a_loop = key in ancestors(key, tree)  # which only a damaged site has
        children[None if is_in_a_loop else tree[key].parent].append(key)

    def lines(parent: str | None, indent: str) -> Iterator[YamlLine]:
        for key in children[parent]:
            yield entry(f"{indent}- ", "slug", readable_slug(tree[key].slug))
            yield entry(f"{indent}  ", "name", tree[key].name)
            if children[key]:
                yield entry(f"{indent}  ", "children")
                yield from lines(key, f"{indent}    ")

    return list(lines(None, "")) or [YamlLine("[]", ())]
