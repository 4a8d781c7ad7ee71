"""The tests that are not the base's: each rival's, and a model's."""

from collections.abc import Iterator

from judge.evidence.base_files import definitions_in, locate
from judge.evidence.context import Context
from judge.evidence.rival_tests import rival_tests
from judge.evidence.watching import WrittenTest
from judge.types.evidence import SharedTest
from judge.types.runs import Case, Outcome, digest, written

Group = list[tuple[WrittenTest, SharedTest | None]]


def shared_id(context: Context, tag: str, case_id: str) -> str:
    return digest(context.runs.suite.name, tag, case_id)[:12]


def new_tests(context: Context) -> Iterator[Group]:
    """By author, each test with its results on everyone."""
    shared = {each.id: each for each in context.observations if isinstance(each, SharedTest)}
    for tests in sorted(rival_tests(context), key=lambda each: (each.author.tag, each.author.label)):
        author, group = tests.author, Group()
        for id, (case, place) in tests.own.passing.items():
            path, definition = (place.path, place.definition) if place else ("", None)
            text = blob.text if (blob := author.tests.get(path)) else ""
            test = WrittenTest("test", author.label, case, path, text, definition, tests.support)
            group.append((test, shared.get(shared_id(context, author.tag, id))))
        yield group
    for path, text in context.proposed.items():
        files, group = {path: written(text)}, Group()
        for each in (each for each in shared.values() if each.kind == "model" and each.file == path):
            case = Case(each.classname, each.name, Outcome.PASSED)
            place = locate(case, files, files.get)
            definition = place.definition if place else definitions_in(path, files[path]).get(each.name)
            group.append((WrittenTest("model", "", case, path, text, definition), each))
        yield group
