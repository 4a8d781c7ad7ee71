"""Reading the files given with `--try`."""

import pytest

from judge.errors import InputError
from judge.sources.tries import MAX_TRIES, MAX_TRY_BYTES, read_tries
from judge.types.contest import Snippet


@pytest.mark.parametrize(
    ("name", "language"),
    [("a.py", "python"), ("A.PY", "python"), ("a.mjs", "javascript"), ("a.test.ts", "javascript"), ("a b.txt", "")],
)
def test_the_name_gives_the_language_however_the_file_was_saved(tmp_path, name, language):
    (tmp_path / name).write_bytes("f(1)\r\nf('é')\r\n".encode("utf-8-sig"))
    assert read_tries([tmp_path / name] * 2) == (Snippet("f(1)\nf('é')\n", language),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.py", None, "Cannot read"),
        ("a.py", b" \n", "is empty"),
        ("a.py", "f(1)".encode("utf-16"), "not UTF-8"),
        ("a.py", "f(1)".encode("utf-16-le"), "not UTF-8"),
        pytest.param("a.py", b"1" * (MAX_TRY_BYTES + 1), "limit of 65,536 bytes", id="large"),
        ("a.go", b"f(1)", "Python or JavaScript"),
        ("a.rb", b"f(1)", "Python or JavaScript"),
    ],
)
def test_a_file_that_cannot_be_tried_is_refused(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_tries([tmp_path / name])


def test_too_many_files_are_refused_unread(tmp_path):
    with pytest.raises(InputError, match="the limit is"):
        read_tries([tmp_path / "absent.py"] * (MAX_TRIES + 1))
