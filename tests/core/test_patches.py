"""The patches that the judge hands over."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from judge.evidence.patches import as_patch, merged, with_only
from judge.types.contest import Blob

BASE = "from a import x\n\n\nclass TestX:\n    def test_x(self):\n        assert x() == 1\n"
METHOD = "\n    def test_y(self):\n        assert y() == 2\n"
FUNCTION = "\n\ndef test_z():\n    assert z() == 3\n"


def test_two_authors_tests_and_imports_are_joined():
    ours, theirs = BASE.replace("import x", "import x, z") + FUNCTION, BASE.replace("import x", "import x, y") + METHOD
    assert merged(BASE, ours, theirs) == BASE.replace("import x", "import x, z, y") + METHOD + FUNCTION


def test_what_both_add_stands_once_and_what_one_deletes_stays():
    assert merged(BASE, "import b\n" + BASE + METHOD, "import b\n" + BASE + METHOD) == "import b\n" + BASE + METHOD
    assert merged(BASE + FUNCTION, BASE + FUNCTION, BASE) == BASE + FUNCTION


def test_other_new_tests_go_with_what_only_they_need_and_a_rewritten_one_is_restored():
    other = "\n\nclass TestOther:\n    def test_w(self):\n        assert w()\n"
    after = BASE.replace("import x", "import x, w, z").replace("== 1", "== 5") + other + FUNCTION
    assert with_only("test_a.py", BASE, after, ("test_z",)) == BASE.replace("import x", "import x, z") + FUNCTION


lines = st.lists(st.sampled_from(["a", "b", "", "\tc ", "é", "\x0c", "-- x"]), max_size=6).map("\n".join)


@settings(max_examples=30)
@given(lines, lines, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_git_applies_a_patch_whatever_the_line_ends(tmp_path_factory, old, new, end, bom):
    folder, content = tmp_path_factory.mktemp("apply"), f"{bom}first\n{old}".replace("\n", end).encode()
    (folder / "t.py").write_bytes(content)
    patch = as_patch(
        {"t.py": (Blob("id", content=content, size=len(content)), f"first\n{new}"), "new.py": (None, "x\n")}
    )
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True)
    assert (folder / "t.py").read_bytes() == f"{bom}first\n{new}".replace("\n", end).encode()
