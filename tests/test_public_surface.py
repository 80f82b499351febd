"""Programs rely on these names. A line of surface.txt may gain options, but must lose nothing."""

import inspect
from pathlib import Path

from qwsync import api
from tests.support.cli import commands


def without_types(signature):
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


def surface():
    for name in api.__all__:
        value = getattr(api, name)
        if value is api.QwsyncError:
            yield f"api.{name}"
            continue
        signature = inspect.signature(value)
        yield f"api.{name}{without_types(signature)}"
        fields = getattr(signature.return_annotation, "model_fields", {})
        if keys := [field.alias or key for key, field in fields.items() if not field.exclude]:
            yield f"    JSON: {' '.join(keys)}"
    for command, flags in commands():
        yield " ".join(["qwsync", command, *sorted(flags)])


def test_the_api_json_keys_and_flags_are_as_promised():
    assert list(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()
