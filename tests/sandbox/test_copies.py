"""Properties of the parts that need no sandbox: restoring a working copy, laying files, and the log."""

import os
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from judge.sandbox import mirror, overlay, results
from judge.sandbox.protocol import File

paths = st.lists(st.sampled_from(["a", "b", "é \n", "\udcff"]), min_size=1, max_size=3).map("/".join)
files = st.builds(File, st.sampled_from([b"1", b"2", b""]), st.sampled_from(["100644", "100755"]))
links = st.builds(File, st.sampled_from([b"../../outside", b"../../../outside", b"a", b"", b"a\0"]), st.just("120000"))
changes = st.dictionaries(paths, st.none() | files | links, max_size=6)


def state(root):
    found = {}
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in folders + names):
            content = path.readlink() if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            found[path.relative_to(root)] = (path.lstat().st_mode, content)
    return found


@given(changes, st.lists(changes, min_size=1, max_size=3))
def test_a_copy_is_restored_whatever_was_laid_over_it(base, jobs):
    with tempfile.TemporaryDirectory() as folder:
        pristine, copy, outside = Path(folder, "pristine"), Path(folder, "copy"), Path(folder, "outside")
        for path in (pristine / "tree", copy, outside / "a"):
            path.mkdir(parents=True)
        overlay.lay(pristine / "tree", base)
        mirror.survey(str(pristine))
        mirror.restore(str(pristine), str(copy))
        for job in jobs:
            overlay.lay(copy / "tree", job)
            mirror.restore(str(pristine), str(copy))
            assert state(copy) == state(pristine)
        assert list(state(outside)) == [Path("a")]


def test_a_restore_leaves_untouched_files_alone(tree, tmp_path):
    pristine, copy = tree({"a/untouched": "1", "a/touched": "2"}), tree()
    mirror.survey(str(pristine))
    mirror.restore(str(pristine), str(copy))
    stamp = (copy / "a/untouched").stat().st_ctime_ns
    (copy / "a/touched").write_text("3")
    mirror.restore(str(pristine), str(copy))
    assert ((copy / "a/untouched").stat().st_ctime_ns, (copy / "a/touched").read_text()) == (stamp, "2")


@given(st.integers(1, 100_000), st.integers(0, 12))
def test_no_part_of_a_secret_survives_in_a_long_log(chunk, padding):
    printed = b"SECRET-VALUE." * 25_000 + b"." * padding
    log = results.Log(["SECRET-VALUE"])
    for start in range(0, len(printed), chunk + 500):
        log.add(printed[start : start + chunk + 500])
    assert set(log.text) == {"*", "."}
