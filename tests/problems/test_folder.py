import json

import pytest

from judge.errors import InputError
from judge.problems.folder import read_folder
from judge.problems.ladder import Tier, parse_tier

SOLUTIONS = {"a": "solve = sum\n", "b": "solve = len\n"}


def test_without_candidates_every_solution_file_is_one(write):
    folder = write(SOLUTIONS)
    for litter in (".DS_Store", "__init__.py", "a.py~", "README.md"):
        (folder / "solutions" / litter).write_text("")
    assert [solution.label for solution in read_folder(folder, trusted=True).solutions] == ["a", "b"]


def test_files_as_windows_saves_them_read_the_same(write):
    folder = write(SOLUTIONS, candidates=[{"label": "é", "file": "a.py"}])
    clean = read_folder(folder, trusted=True)
    for path in (*folder.glob("*.json"), folder / "solutions" / "a.py"):
        text = (
            path.read_text().replace('"entrypoint": "solve"', '"EntryPoint": " solve "').replace('"input"', '"Input"')
        )
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_folder(folder, trusted=True) == clean


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("problem.json", '{\n"slug": "a",\n}', "is not valid JSON at line"),
        ("problem.json", "```json\n{}\n```", "Markdown fence"),
        ("problem.json", "[]", "must be an object"),
        ("problem.json", "{}", "has no `entrypoint`"),
        ("problem.json", '{"entrypoint": "f()"}', "must be a function's name"),
        ("problem.json", '{"entrypoint": "f", "entrypoint": "g"}', "given twice"),
        ("problem.json", '{"entrypoint": "f", "language": "Go"}', "must be in Python"),
        ("problem.json", '{"entrypoint": "f", "security_sensitive": "no"}', "must be true or false"),
        ("problem.json", json.dumps({"entrypoint": "f", "candidates": [{"file": "a.py"}] * 2}), "`a` is repeated"),
        ("cases.json", "", "is not valid JSON"),
        ("cases.json", "[]", "at least one case"),
        ("cases.json", "[" * 100_000, "nested more than"),
        ("cases.json", '[{"input": ' + "[" * 150 + "]" * 150 + ', "expected": 1}]', "nested more than"),
        ("cases.json", '[{"input": 3, "expected": 1}]', "`input` must be a list"),
        ("cases.json", '[{"input": []}]', "neither `expected` nor `raises`"),
        ("cases.json", '[{"input": [], "expected": 1, "raises": "E"}]', "both"),
        ("cases.json", '[{"input": [], "expected": 1, "any_order": true}]', "must be a list"),
        ("cases.json", '[{"input": [], "expected": 1, "tolerance": -1}]', "0 or more"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_the_file_and_the_cause(write, file, content, message):
    folder = write(SOLUTIONS)
    (folder / file).write_text(content)
    with pytest.raises(InputError) as refusal:
        read_folder(folder, trusted=True)
    assert file in str(refusal.value)
    assert message in str(refusal.value)


def test_a_missing_solution_is_named(write):
    with pytest.raises(InputError, match=r"c\.py` of the solution `c` does not exist"):
        read_folder(write(SOLUTIONS, candidates=[{"file": "c.py"}]), trusted=True)


def test_an_untrusted_folder_cannot_lead_outside_itself(write, tmp_path):
    (tmp_path / "private.py").write_text("token = 1")
    folder = write(SOLUTIONS)
    (folder / "solutions" / "c.py").symlink_to(tmp_path / "private.py")
    assert len(read_folder(folder, trusted=True).solutions) == 3
    with pytest.raises(InputError, match="leads out of the problem folder"):
        read_folder(folder, trusted=False)
    with pytest.raises(InputError, match="leads out of the problem folder"):
        read_folder(write(SOLUTIONS, candidates=[{"file": "../../private.py"}]), trusted=False)


@pytest.mark.parametrize(
    ("tier", "spellings"),
    [
        (Tier.CONSTANT, ["O(1)", "constant"]),
        (Tier.LOGARITHMIC, ["O(log n)", "O(log(N))", "Θ(lg n)", "O(log(m+n))"]),
        (Tier.LINEAR, ["O(n)", " o(N) ", "O(V + E)", "Linear"]),
        (Tier.LINEARITHMIC, ["O(n log n)", "O(n*log(n))", "O(nlogn)", "O(n log k)"]),
        (Tier.QUADRATIC, ["O(n^2)", "O(n²)", "O(n**2)", "O(m*n)", "O(n^2 + n)"]),
        (Tier.CUBIC, ["O(n^3)", "n³"]),
        (Tier.EXPONENTIAL, ["O(2^n)", "O(2ⁿ)", "O(2**n)", "O(n!)"]),
        (None, ["", "O(sqrt n)", "O(n^4)", "O(2n)", "unknown", "O(n^2 log n)", "bad", "no", "TBD", "n/a"]),
    ],
)
def test_classes_as_people_write_them(tier, spellings):
    assert [parse_tier(text) for text in spellings] == [tier] * len(spellings)
