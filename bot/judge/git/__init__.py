"""Git, on a bare repository of the judge's own."""

from judge.git.repository import Repository

__all__ = ["Repository"]
