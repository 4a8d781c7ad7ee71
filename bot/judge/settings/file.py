"""The settings file. It is read from the base branch only, so a candidate cannot choose its own rules."""

from collections.abc import Hashable
from pathlib import Path

import yaml

from judge.errors import InputError
from judge.files import decode, read_text
from judge.prose import code

SETTINGS_PATHS = (".github/agent-pr-judge.yml", ".github/agent-pr-judge.yaml")
TEMPLATES_FOLDER = ".github/agent-pr-judge/"
MAX_SETTINGS_BYTES = 256 * 1024


class _Loader(yaml.BaseLoader):
    """Leaves every scalar as text, so that `no` and `3.10` stay as typed, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, object]:
        seen = set()
        for name, _ in node.value:
            if str(name.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{name.value} is given twice", problem_mark=name.start_mark)
            seen.add(str(name.value))
        return super().construct_mapping(node, deep)


def parse_settings(content: bytes, path: str) -> dict[str, object]:
    if len(content) > MAX_SETTINGS_BYTES:
        raise InputError(f"{code(path)} is larger than the limit of {MAX_SETTINGS_BYTES:,} bytes.")
    try:
        # Text pasted from a web page has no-break spaces where plain ones are meant.
        document = yaml.load(decode(content, path).replace("\xa0", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{code(path)} is not valid YAML at line {line}: {code(str(error.problem))}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{code(path)} is not valid YAML: {code(str(error))}.") from None
    if document and not isinstance(document, dict):
        raise InputError(f"{code(path)} must be a mapping, with one `key: value` a line.")
    return document or {}


def local_settings() -> tuple[dict[str, object], str]:
    """What the file in the current folder gives, and its name for messages. For commands that run no candidate."""
    for path in SETTINGS_PATHS:
        if Path(path).is_file():
            return parse_settings(read_text(Path(path), MAX_SETTINGS_BYTES).encode(), path), code(path)
    return {}, ""
