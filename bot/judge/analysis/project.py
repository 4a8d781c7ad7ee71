"""The project around a patch: its files before and after, and the issue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judge.languages import role_of
from judge.languages.protocol import ProjectFiles
from judge.types.contest import FileChange, Role

_NOT_SHIPPED = re.compile(
    r"^(?:scripts?|tools?|bin|ci|tasks|\.[^/]+)/|(?:^|[/_-])(?:examples?|samples?|demos?|bench(?:marks?)?|migrations)/"
)


@dataclass(frozen=True)
class Project:
    id: str  # of the base's tree
    base: ProjectFiles
    issue: str = ""  # its title and text

    def after(self, patch: Sequence[FileChange]) -> ProjectFiles:
        gone = {change.base_path for change in patch}
        texts = {change.path: change.after.text for change in patch if change.after}
        paths = (self.base.paths - gone).union(texts)
        return ProjectFiles(paths, lambda path: texts[path] if path in texts else self.base.read(path))


def is_shipped(path: str) -> bool:
    """Whether the file is source of the product itself, and not a script or an example."""
    return role_of(path) is Role.SOURCE and not _NOT_SHIPPED.search(path)
