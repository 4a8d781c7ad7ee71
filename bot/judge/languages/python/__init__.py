"""Python, with pytest or unittest."""

from judge.languages.python import layout


class Python:
    name = "Python"
    suffixes: tuple[str, ...] = (".py", ".pyi")
    image = "python:3.13"
    dependency_folders: tuple[str, ...] = ("site-packages", ".venv", "venv", "*.egg-info", "*.dist-info", "__pycache__")

    role = staticmethod(layout.role)
    runner_settings = staticmethod(layout.runner_settings)
