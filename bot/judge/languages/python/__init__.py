"""Python, with pytest, unittest or Django's runner."""

from judge.languages.python import (
    commands,
    complexity,
    definitions,
    doctests,
    excerpts,
    findings,
    layout,
    outline,
    runners,
    scripts,
    signatures,
    surface,
    suspicions,
    syntax,
    trimming,
    watcher,
)
from judge.languages.python.versions import USUAL
from judge.languages.watching import Watcher


class Python:
    name = "Python"
    suffixes: tuple[str, ...] = (".py", ".pyi")
    image = f"python:3.{USUAL}"
    missing_name = "ImportError|ModuleNotFoundError|NameError|AttributeError|unexpected keyword"
    dependency_folders: tuple[str, ...] = ("site-packages", ".venv", "venv", "*.egg-info", "*.dist-info", "__pycache__")
    watcher: Watcher | None = watcher

    role = staticmethod(layout.role)
    runner_settings = staticmethod(layout.runner_settings)
    defaults = staticmethod(commands.defaults)
    expand = staticmethod(scripts.expand)
    recognise = staticmethod(runners.recognise)
    prelude = staticmethod(commands.prelude)
    defined_name = staticmethod(definitions.defined_name)
    definitions = staticmethod(definitions.definitions)
    excerpt = staticmethod(excerpts.excerpt)
    without_tests = staticmethod(trimming.without_tests)
    command_for = staticmethod(runners.command_for)
    public_names = staticmethod(syntax.public_names)
    plant = staticmethod(excerpts.plant)
    with_old_examples = staticmethod(doctests.with_old_examples)
    statements = staticmethod(syntax.statements)
    executable_lines = staticmethod(syntax.executable_lines)
    vocabulary = staticmethod(syntax.vocabulary)
    outline = staticmethod(outline.outline)
    signatures = staticmethod(signatures.signatures)
    api_breaks = staticmethod(surface.api_breaks)
    branching = staticmethod(complexity.branching)
    suspicions = staticmethod(suspicions.suspicions)
    findings = staticmethod(findings.findings)
