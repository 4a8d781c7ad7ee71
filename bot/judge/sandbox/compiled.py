"""Where compilers keep their caches: all that the sandboxes know of Python and Go.

It imports nothing, and is not in `judge.languages`, because `mirror` runs with the standard library alone.
"""

BYTECODE_FOLDER = "__pycache__"
_GO_CACHE = "/home/.cache/go-build/"


def bytecode_prefix(path: str) -> str | None:
    """How the paths of a source's compiled forms begin. Python trusts them on size and second alone."""
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}{BYTECODE_FOLDER}/{name.removesuffix('py')}" if name.endswith(".py") else None


def cached_from(path: str) -> tuple[str, ...] | None:
    """The sources that must be untouched for a cached file to be kept; None if it is in no compiler's cache.

    Paths start at the folder that holds `/tree` and `/home`.
    """
    folder, _, name = path.rpartition(f"/{BYTECODE_FOLDER}/")
    if folder and "/" not in name and name.endswith(".pyc"):
        return (f"{folder}/{name.partition('.')[0]}.py",)
    return () if path.startswith(_GO_CACHE) else None  # Go's entries are keyed by their sources' content
