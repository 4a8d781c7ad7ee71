"""Python, with pytest or unittest."""

from judge.languages.python import commands, definitions, excerpts, findings, layout, suspicions, syntax


class Python:
    name = "Python"
    suffixes: tuple[str, ...] = (".py", ".pyi")
    image = "python:3.13"
    dependency_folders: tuple[str, ...] = ("site-packages", ".venv", "venv", "*.egg-info", "*.dist-info", "__pycache__")

    role = staticmethod(layout.role)
    runner_settings = staticmethod(layout.runner_settings)
    defaults = staticmethod(commands.defaults)
    expand = staticmethod(commands.expand)
    recognise = staticmethod(commands.recognise)
    prelude = staticmethod(commands.prelude)
    defined_name = staticmethod(definitions.defined_name)
    definitions = staticmethod(definitions.definitions)
    excerpt = staticmethod(excerpts.excerpt)
    plant = staticmethod(excerpts.plant)
    statements = staticmethod(syntax.statements)
    executable_lines = staticmethod(syntax.executable_lines)
    vocabulary = staticmethod(syntax.vocabulary)
    suspicions = staticmethod(suspicions.suspicions)
    findings = staticmethod(findings.findings)
