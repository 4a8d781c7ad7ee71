"""What a contest is made of when the repository is not a plain, whole one."""

import subprocess
import threading
from contextlib import ExitStack
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from judge.errors import InfrastructureError
from judge.git import Repository
from judge.git.remotes import Remote
from judge.runner.trees import Trees
from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Job
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.sources.branches import default_base
from judge.sources.contest import build_contest
from judge.types.contest import Candidate, Origin, Subject
from tests.support.repos import Repo

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n"


def link(repo, path, commit, address=None):
    """Commit a submodule without cloning it."""
    if address:
        repo.git("config", "-f", ".gitmodules", f"submodule.{path}.path", path)
        repo.git("config", "-f", ".gitmodules", f"submodule.{path}.url", str(address))
        repo.git("add", ".gitmodules")
    (repo.path / path).mkdir(exist_ok=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    repo.git("commit", "-q", "--allow-empty", "-m", "Link")
    return repo.git("rev-parse", "HEAD")


def relink(repo, branch, *arguments):
    repo.git("switch", "-q", "-c", branch, "main")
    commit = link(repo, *arguments)
    repo.git("switch", "-q", "main")
    return commit


def contest_of(repository, *refs):
    candidates = [Candidate(label=ref, origin=Origin(commit=repository.resolve(ref))) for ref in refs]
    subject = Subject(base="main", base_commit=repository.resolve("main"))
    return build_contest(
        repository, title="", issue_text="", subject=subject, candidates=candidates, settings=RunSettings()
    )


def named(missing):
    return [(each.path, each.kind) for each in missing]


@pytest.fixture
def borrow(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda path: stack.enter_context(Repository.borrow(tmp_path_factory.mktemp("git") / "bare", path))


@pytest.fixture
def logs(tmp_path_factory):
    """A command's output on the base, and then on each candidate."""
    box = open_sandbox(SandboxSettings(sandbox="bubblewrap"), trusted=False)

    def run(repository, contest, command):
        trees, folder = Trees(repository, contest.subject.base_commit), tmp_path_factory.mktemp("tree") / "tree"
        base = trees.base(box, folder)
        space = box.prepare(folder, None)
        overlays = [{}, *({change.path: change.after for change in patch.changes} for patch in contest.candidates)]
        jobs = (Job(command=command, timeout=60, files=trees.change(base, overlay)[1]) for overlay in overlays)
        return [" ".join(space.run(job).log.split()) for job in jobs]

    yield run
    box.close()


@pytest.fixture
def library(repo, tmp_path):
    """`repo` has it at `lib`, by a relative address, and it has `deep`. Its branch `next` changes both."""
    deep, library = Repo(tmp_path / "deep"), Repo(tmp_path / "library")
    library.commit({"value": "one\n", "old": "old\n"})
    first = link(library, "deep", deep.commit({"value": "deep-one\n"}), "../deep")
    library.git("tag", "v1")
    library.git("switch", "-q", "-c", "next")
    library.commit({"value": "two\n", "old": None})
    link(library, "deep", deep.commit({"value": "deep-two\n"}))
    library.git("switch", "-q", "main")
    repo.commit({"a": "1\n"})
    link(repo, "lib", first, "../library")
    return library


def test_submodules_are_fetched_and_a_bump_or_a_removal_runs(repo, library, borrow, logs):
    relink(repo, "bump", "lib", library.git("rev-parse", "next"))
    repo.git("switch", "-q", "-c", "vendor")
    repo.git("rm", "-q", "lib")
    repo.commit({"lib/value": "ours\n"})
    repository = borrow(repo.path)
    contest = contest_of(repository, "bump", "vendor")
    assert (contest.missing, [patch.missing for patch in contest.candidates]) == ((), [(), ()])
    command = """git submodule -q update --init --recursive 2>/dev/null || echo failed
        git status --porcelain; ls -A lib
        cat lib/value lib/deep/value 2>&-; git -C lib describe --tags 2>&- | cut -c-4"""
    assert logs(repository, contest, command) == [
        ".git .gitmodules deep old value one deep-one v1",
        ".git .gitmodules deep value two deep-two v1-2",
        "value ours",
    ]


@pytest.mark.parametrize("checked_out", [True, False])
def test_the_checkouts_own_modules_need_no_address(repo, library, borrow, logs, tmp_path, checked_out):
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    if not checked_out:
        repo.git("submodule", "deinit", "--all")
    for name in ("library", "deep"):
        (tmp_path / name).rename(tmp_path / f"{name}-gone")
    repository = borrow(repo.path)
    assert logs(repository, contest_of(repository), "cat lib/value lib/deep/value") == ["one deep-one"]


def test_a_candidates_address_is_never_used_and_what_cannot_be_had_is_named(repo, library, borrow, logs, tmp_path):
    other = Repo(tmp_path / "other")
    foreign = other.commit({"value": "foreign\n"})
    relink(repo, "unknown", "lib", foreign)
    relink(repo, "moved", "lib", foreign, other.path)
    relink(repo, "added", "more", foreign, other.path)
    relink(repo, "nested", "lib", relink(library, "astray", "deep", foreign, other.path))
    repository = borrow(repo.path)
    contest = contest_of(repository, "unknown", "moved", "added", "nested")
    assert [{each.path for each in patch.missing} for patch in contest.candidates] == [
        {"lib"},
        {"lib"},
        {"more"},
        {"lib/deep"},
    ]
    assert logs(repository, contest, "cat lib/value lib/deep/value; ls more 2>&-") == ["one deep-one"] * 5


def test_a_private_submodule_and_lfs_content_are_named_with_changes_to_them(repo, borrow, tmp_path):
    repo.commit({"big.bin": POINTER % "aa", "notes": "About " + POINTER, ".gitattributes": "*.bin filter=lfs\n"})
    link(repo, "private", "1" * 40, f"file://me:hunter2@{tmp_path}/absent")
    relink(repo, "bump", "private", "2" * 40)
    repo.branch("data", {"big.bin": POINTER % "bb"})
    repo.branch("plain", {"notes": "Nothing\n"})
    contest = contest_of(borrow(repo.path), "bump", "data", "plain")
    assert named(contest.missing) == [("big.bin", "lfs"), ("private", "submodule")]
    assert [named(patch.missing) for patch in contest.candidates] == [
        [("private", "submodule")],
        [("big.bin", "lfs")],
        [],
    ]
    assert "absent" in contest.missing[1].reason and "hunter2" not in contest.missing[1].reason


@pytest.fixture
def serve(tmp_path):
    """Starts servers of the test's repositories. Each gives its address, and the credentials that it was shown."""

    def start(redirect=""):
        shown = set()

        class Handler(SimpleHTTPRequestHandler):
            def send_head(self):
                shown.add(self.headers.get("Authorization"))
                if not (redirect and self.path.startswith("/moved")):
                    return super().send_head()
                self.send_response(301)
                self.send_header("Location", redirect + self.path.removeprefix("/moved"))
                return self.end_headers()

            def log_message(self, *_):
                pass

        server = HTTPServer(("127.0.0.1", 0), lambda *request: Handler(*request, directory=tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.server_close)
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", shown

    with ExitStack() as stack:
        yield start


def test_a_fetched_base_brings_its_tags_and_only_its_server_sees_the_token(repo, serve, tmp_path, logs):
    other, seen_by_other = serve()
    home, seen_at_home = serve(redirect=other)
    library = Repo(tmp_path / "library")
    commit = library.commit({"value": "one\n"})
    addresses = {
        "relative": "../../library/.git",
        "ssh": "git@127.0.0.1:library/.git",
        "elsewhere": f"{other}/library/.git",
        "redirected": f"{home}/moved/library/.git",
        "folder": library.path,
        "program": f"ext::touch {tmp_path}/ran",
    }
    for path, address in addresses.items():
        link(repo, path, commit, address)
    repo.git("tag", "-a", "-m", "One", "v1")
    for each in (repo, library):
        each.git("update-server-info")
    with Repository.create(tmp_path / "bare") as repository:
        repository.fetch(f"{home}/repo/.git", ["refs/heads/main:refs/heads/main"], "secret", tags=True)
        contest = contest_of(repository)
        command = "git describe; ls */value; grep -rl -e extraHeader -e 127.0.0.1 .git */.git"
        assert logs(repository, contest, command) == ["v1 elsewhere/value redirected/value relative/value ssh/value"]
    assert [each.path for each in contest.missing] == ["folder", "program"]
    assert (seen_by_other, any(seen_at_home), (tmp_path / "ran").exists()) == ({None}, True, False)


@pytest.mark.parametrize(
    ("address", "url", "token"),
    [
        ("../b.git", "https://hub.test/o/b.git", "t"),
        ("../../../../evil.test/b", "https://hub.test/evil.test/b", "t"),
        ("ssh://git@hub.test:22/o/b", "https://hub.test/o/b", "t"),
        *((url, url, None) for url in ("http://hub.test/b", "https://hub.test.evil.test/b", "git@evil.test:b")),
        *((url, url, None) for url in ("https://hub.test@evil.test/b", "https://hub.test:8/b")),
    ],
)
def test_where_an_address_leads(address, url, token):
    home = Remote("https://hub.test/o/a.git", "t")
    assert home.follow(address, home) == Remote(url, token)


@pytest.mark.parametrize("lacking", ["tree:0", "blob:none"])
def test_a_partial_clone_is_named_and_the_advice_works(repo, borrow, tmp_path, lacking):
    repo.commit({"src/a": "1\n"})
    repo.branch("fix", {"src/a": "2\n"})
    repo.commit({"b": "1\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    repo.git("clone", "-q", f"--filter={lacking}", f"file://{repo.path}", clone)
    with pytest.raises(InfrastructureError, match="partial clone") as refusal:
        contest_of(borrow(clone), "origin/fix")
    subprocess.run(str(refusal.value).split("`")[3].split(), cwd=clone, check=True)
    assert [change.path for change in contest_of(borrow(clone), "origin/fix").candidates[0].changes] == ["src/a"]


def test_a_branch_comes_before_a_tag_of_its_name(repo, borrow):
    old = repo.commit({"a": "1\n"})
    tip, fix = repo.commit({"a": "2\n"}), repo.branch("fix", {"a": "3\n"})
    repo.git("update-ref", "refs/remotes/origin/fix", fix)
    for name in ("main", "fix", "origin/fix"):
        repo.git("tag", name, old)
    repository = borrow(repo.path)
    assert [repository.resolve(ref) for ref in ("main", "fix", "origin/fix", "fix~", "tags/fix")] == [
        tip,
        fix,
        fix,
        tip,
        old,
    ]
    repo.git("branch", "-m", "master")
    assert default_base(repository, repo.path) == "master"
