"""What the protocol promises, in all three sandboxes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.errors import InputError
from judge.sandbox.protocol import File, Job

LISTING = "find . $HOME -printf '%P %y %m %l\\n' | sort; find . $HOME -type f | sort | xargs -d '\\n' cat"

# A build backend of its own, so that installing needs no index.
PACKAGE = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "src/shop.py": "def main():\n    print('base')\n",
    "backend.py": """
import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{wheel_directory}/shop-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.dist-info/entry_points.txt", "[console_scripts]\\nshop = shop:main\\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
""",
}
INSTALL = "pip install --quiet --no-index --no-build-isolation --disable-pip-version-check -e ."
RIVAL = {"src/shop.py": File(b"def main():\n    print('mine')\n")}


def run(workspace, command, **options):
    return workspace.run(Job(command=command, timeout=60, **options))


def test_a_job_returns_its_status_log_and_regular_outputs(workspace, any_kind, tmp_path):
    (tmp_path / "outside").write_text("not an output")
    command = f"""
        cat a.txt; echo "$GREETING" >&2; [ "$PWD" = "$JUDGE_TREE" ] && ls -A "$JUDGE_OUT" && cd "$JUDGE_OUT"
        echo report >"$JUNIT_XML"; mkdir deep; echo more >deep/b.xml; ln deep/b.xml twin.xml; chmod 0 deep/b.xml deep
        ln -s {tmp_path}/outside link.xml; ln -s {tmp_path} folder; mkfifo pipe.xml; exit 7
    """
    done = run(workspace(any_kind, {"a.txt": "one\n"}), command, env={"GREETING": "it's two"})
    assert (done.exit_code, done.limit, done.log) == (7, None, "one\nit's two\n")
    assert done.outputs == {"junit.xml": b"report\n", "deep/b.xml": b"more\n", "twin.xml": b"more\n"}


def test_every_job_starts_from_the_state_after_set_up(workspace, any_kind):
    files = {"kept": "1", "changed": "2", "a/b/c": "3", "a/d": "4", "same-size": "5"}
    setup = 'echo 6 >changed; echo 7 >a/made; echo 8 >"$HOME/tool"; echo 9 >"$JUNIT_XML"'
    space = workspace(any_kind, files, setup)
    assert {path for path in space.written if not path.startswith("/")} == {"changed", "a/made"}
    assert [path for path in space.written if path.endswith("/home/tool")]
    before = run(space, LISTING)
    assert before.outputs == {}
    vandal = """set -e
        cp -p same-size stamp; printf X >same-size; touch -r stamp same-size
        rm kept; mkdir kept; mv a/b moved; ln -s /usr a/b; echo X >>"$HOME/tool"; mkfifo "$HOME/pipe"
        touch "$(printf 'odd\\n\\377name')" "${TMPDIR:-/tmp}/left"
        python -c 'import os\nfor _ in range(50): os.mkdir("n" * 99); os.chdir("n" * 99)'
        chmod 0 moved a/d a "$HOME" .
    """
    assert run(space, vandal).exit_code == 0
    assert run(space, f'{LISTING}; ls "${{TMPDIR:-/tmp}}" | grep left').log == before.log


def test_files_are_laid_whatever_is_in_their_way(sandbox, tree, any_kind, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("untouched")
    root = tree({"was-file": "", "was-folder/a": "", "package/only.py": "", "stays": ""})
    (root / "folder-link").symlink_to(outside)
    (root / "file-link").symlink_to(outside / "file")
    (root / "other-link").symlink_to(outside)
    files = {
        "was-file": None,
        "was-file/a": File(b"1"),
        "was-folder/a": None,
        "was-folder": File(b"2"),
        "folder-link/file": File(b"3"),
        "file-link": File(b"4"),
        "other-link/file": None,
        "package/only.py": None,
        "new-link": File(b"was-folder", "120000"),
        "run": File(b"echo 5", "100755"),
        "-é 'x'\n": File(b""),
    }
    space = sandbox(any_kind).prepare(root, None)
    command = "cat was-file/a was-folder folder-link/file file-link new-link; ./run; ls -d package stays ./-* 2>&-"
    assert run(space, command, files=files).log == "123425\n./-é 'x'\n\nstays\n"
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("file", "untouched")]
    with pytest.raises(InputError, match="not a path inside the tree"):
        run(space, "true", files={"../escape": File(b"")})


def test_what_is_laid_for_a_set_up_stays_but_was_not_written_by_it(sandbox, tree, any_kind):
    setup = Job(command="cp laid made", timeout=60, files={"laid": File(b"1"), "gone": None})
    space = sandbox(any_kind).prepare(tree({"gone": ""}), setup)
    assert (space.written, run(space, "ls").log) == ({"made"}, "laid\nmade\n")


def test_a_name_too_long_for_the_disk_fails_only_its_own_job(workspace, any_kind):
    space = workspace(any_kind)
    done = run(space, "true", files={"x" * 300: File(b"")})
    assert (done.exit_code, "name too long" in done.log) == (126, True)
    assert run(space, "true").exit_code == 0


def test_parallel_jobs_see_only_their_own_files(workspace, real_kind):
    space = workspace(real_kind)

    def rival(name):
        return run(space, "touch $HOME/$(ls); sleep 0.3; pwd; ls; ls $HOME", files={name: File(b"")}).log

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(rival, "abc")) == [f"/judge/tree\n{name}\n{name}\n" for name in "abc"]


def test_an_editable_install_in_a_venv_runs_each_rivals_code(workspace, any_kind):
    space = workspace(any_kind, PACKAGE, f'python -m venv "$JUDGE_VENV" && {INSTALL}')
    with ThreadPoolExecutor(2) as pool:
        logs = pool.map(lambda files: run(space, "cd / && shop", files=files).log, [RIVAL, {}])
    assert list(logs) == ["mine\n", "base\n"]


@pytest.mark.engine
def test_pip_installs_without_a_venv_in_a_container(workspace):
    assert run(workspace("container", PACKAGE, INSTALL), "shop", files=RIVAL).log == "mine\n"


def test_only_a_trusted_job_leaves_bytecode_and_it_never_hides_a_change(workspace, any_kind):
    modules = {f"m{number}.py": "value = 1\n" for number in range(60)}
    space = workspace(any_kind, modules)
    compile_all = "python -m compileall -q . && mkdir -p ~/.cache/go-build && touch ~/.cache/go-build/a other"
    compile_all += "; sleep 2" if any_kind == "container" else ""
    count = "ls __pycache__ 2>&- | wc -l; ls other ~/.cache/go-build/* 2>&- | wc -l"
    run(space, compile_all)
    assert run(space, count).log.split() == ["0", "0"]
    run(space, compile_all, trusted=True, files={"m0.py": File(b"value = 3\n")})
    assert run(space, count).log.split() == ["59", "1"]
    same_second = "touch -r m2.py m1.py; python -c 'import m0, m1; print(m0.value, m1.value)'"
    assert run(space, same_second, files={"m1.py": File(b"value = 2\n")}).log == "1 2\n"


def test_what_ordinary_tests_need_works(workspace, real_kind):
    script = """
import getpass, multiprocessing, os, pty, pwd, socket, tempfile
assert os.getuid() != 0 and pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]
tempfile.TemporaryFile(dir="/tmp"), tempfile.TemporaryFile(dir="/dev/shm"), multiprocessing.Lock(), pty.openpty()
socket.gethostbyname(socket.gethostname())
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname())
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
print(getpass.getuser(), status["CapEff"].strip(), status["NoNewPrivs"].strip())
"""
    assert run(workspace(real_kind, {"check.py": script}), "python check.py").log == "judge 0000000000000000 1\n"


def test_named_variables_are_passed_masked_and_part_of_the_identity(sandbox, tree, any_kind, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "first-value")
    first = sandbox(any_kind, env=("DATABASE_URL", "NOT_SET"))
    done = run(first.prepare(tree(), None), 'echo "<$DATABASE_URL>" | tee "$JUNIT_XML"')
    assert (done.log, done.outputs) == ("<***>\n", {"junit.xml": b"<first-value>\n"})
    assert sandbox(any_kind, env=("DATABASE_URL",)).identity == first.identity
    assert sandbox(any_kind, env=("DATABASE_URL",), max_processes=99).identity != first.identity
    monkeypatch.setenv("DATABASE_URL", "second-value")
    assert sandbox(any_kind, env=("DATABASE_URL",)).identity != first.identity


def test_every_job_is_told_that_it_runs_in_ci(workspace, any_kind):
    space = workspace(any_kind, setup="echo $CI >seen")
    assert run(space, "cat seen; echo $CI").log == "true\ntrue\n"


def test_bubblewrap_starts_on_a_python_without_memory_files(workspace, monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    assert run(workspace("bubblewrap"), "id -un").log == "judge\n"
