"""Open one of the operator's TOML files as a validated model."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version

Model = TypeVar("Model", bound=BaseModel)


def load_toml(path: Path, model: type[Model], newest_version: int) -> Model:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise QwsyncError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise QwsyncError(f"{path} is not valid TOML: {error}.") from None
    # People write these files by hand, so one without a version is taken as the first.
    require_known_version(table.get("format_version", 1), newest_version, str(path))
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise QwsyncError(f"{path}: {describe_problems(error)}. See docs/config.md.") from None


def describe_problems(error: ValidationError) -> str:
    """Name each bad key without its value, which can be a secret."""
    problems = []
    for problem in error.errors(include_input=False)[:5]:
        key = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        message = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{key}: {message}" if key else message)
    return "; ".join(problems)
