"""JavaScript and TypeScript, with `node --test`, Jest, Vitest, Mocha, AVA or tape."""

import re
import shlex

from judge.languages.complexity import by_lizard
from judge.languages.javascript import (
    defaults,
    excerpts,
    images,
    interface,
    layout,
    rules,
    runners,
    scripts,
    signatures,
    syntax,
    watcher,
)
from judge.languages.tree_language import TreeLanguage, any_kind
from judge.types.analysis import Branching
from judge.types.contest import FileChange, Role
from judge.types.runs import Case, Suite

_ONE_TEST = {
    "vitest": "npx vitest run {path} -t {title}",
    "jest": "npx jest {path} -t {title}",
    "mocha": "npx mocha {path} -f {title}",
    "ava": "npx ava {path} -m {title}",
    "tape": "npx tape {path}",
    "node": "node --test --test-name-pattern={title} {path}",
}


class JavaScript(TreeLanguage):
    name = "JavaScript"
    suffixes: tuple[str, ...] = layout.SUFFIXES
    image = f"node:{images.DEFAULT_MAJOR}"
    missing_name = "ReferenceError|Cannot find module|is not a (function|constructor)|does not provide an export"
    dependency_folders: tuple[str, ...] = (
        *("node_modules", ".npm", ".yarn", ".pnpm-store", "pnpm", "yarn", "corepack", ".bun", ".husky"),
        *("node-compile-cache", "v8-compile-cache*"),
    )
    grammar = syntax.GRAMMAR
    rules = rules.RULES
    watcher = watcher
    defines = {  # noqa: RUF012
        "any": [
            {"kind": "property_identifier", "inside": {"any": any_kind("method_definition", "pair")}},
            {"kind": "property_identifier", "inside": {"inside": {"kind": "assignment_expression", "field": "left"}}},
            {"kind": "shorthand_property_identifier_pattern"},
        ]
    }

    role = staticmethod(layout.role)
    runner_settings = staticmethod(layout.runner_settings)
    defaults = staticmethod(defaults.defaults)
    expand = staticmethod(scripts.expand)
    recognise = staticmethod(runners.recognise)
    prelude = staticmethod(runners.prelude)
    parse = staticmethod(syntax.parse)
    tests = staticmethod(syntax.tests)
    assertions = staticmethod(syntax.assertions)
    declarations = staticmethod(syntax.declarations)
    functions = staticmethod(syntax.functions)
    more_lints = staticmethod(syntax.more_lints)
    excerpt = staticmethod(excerpts.excerpt)
    signatures = staticmethod(signatures.signatures)
    api_breaks = staticmethod(interface.api_breaks)
    plant = staticmethod(excerpts.plant)

    def branching(self, change: FileChange) -> tuple[Branching, ...] | None:
        return by_lizard(change, read_as=re.sub(r"\.[cm]([jt]s)$", r".\1", change.path))

    def command_for(self, path: str, name: str, suite: Suite) -> str:
        words = next((_ONE_TEST[step] for step in suite.steps if step in _ONE_TEST), "")
        return words.format(path=shlex.quote(path), title=shlex.quote(name.rpartition(" > ")[2]))

    def defined_name(self, case: Case, path: str) -> str | None:
        file = (case.file or case.classname).removeprefix("./")
        in_file = f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}")
        return case.name if in_file or (file == "test" and self.role(path) is Role.TEST) else None
