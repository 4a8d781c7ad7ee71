"""The manual is true to the product: its links lead somewhere, and its commands and examples work."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from markdown_it import MarkdownIt

from judge.cli.main import COMMANDS, main
from judge.cli.options import given_settings
from judge.github.syntax import parse_command
from judge.settings import OPTIONS, Settings, apply
from judge.settings.file import parse_settings
from tests.support.github import StandIn
from tests.support.github.action import ALSO_GOOD, BASE, GOOD, PROOF, TEST

ROOT = Path(__file__).parents[1]
PAGES = {
    page: MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
# These serve for ever, install packages or call a model, so they are only parsed.
NOT_RUN = {"serve", "--setup", "--llm-model"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def inline(page, *kinds):
    return [child for token in PAGES[page] for child in token.children or () if child.type in kinds]


def blocks(language, pages=PAGES):
    return [token.content for page in pages for token in PAGES[page] if token.info == language]


def command_lines(pages=PAGES):
    lines = (line for block in blocks("sh", pages) for line in block.replace("\\\n", "").splitlines())
    spelt = (re.sub(r"^python -m judge.cli", "judge problem", line) for line in lines)
    return [words for line in spelt if (words := shlex.split(re.sub(r"(^|\s)#.*", "", line)))]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens, seen = PAGES[page], Counter()
    for heading in (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"):
        name = re.sub(r"[^\w -]", "", "".join(child.content for child in heading.children).lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def links(page):
    for token in inline(page, "link_open", "image"):
        address = unquote(token.attrs.get("href") or token.attrs["src"])
        if "://" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.fixture
def judge(monkeypatch):
    """Runs a command line in this process, whose signal handlers stay as they are."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda words: main(words[1 : words.index(">") if ">" in words else None])


@each_page
def test_every_link_and_anchor_resolves(page):
    assert [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {target for target, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


@each_page
def test_the_real_parsers_take_every_command(page, judge, monkeypatch, capsys):
    def check(arguments):
        apply(Settings(), given_settings(arguments), page.name)
        return 0

    for command in COMMANDS:
        monkeypatch.setattr(import_module(f"judge.cli.{command}"), "run", check)
    for words in command_lines([page]):
        assert words[0] != "judge" or judge(words) == 0, words
    for span in (token.content for token in inline(page, "code_inline")):
        if re.match(r"/judge (?!answer).*\d", span):  # an answer's ids belong to one verdict
            assert parse_command(span)
        elif re.match(r"judge [a-z]", span):  # a mention, which may leave arguments out
            with pytest.raises(SystemExit, match="0"):
                judge([*span.split()[:2], "--help"])
            assert set(re.findall(r"--[\w-]+", span)) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out)), span


@each_page
def test_other_commands_name_real_scripts_and_targets(page):
    for block in blocks("sh", [page]):
        subprocess.run(["sh", "-n"], input=block, text=True, check=True)
    text = "\n".join([*blocks("sh", [page]), *(token.content for token in inline(page, "code_inline"))])
    scripts = re.findall(r"(?<![\w/])(?:\.ci|benchmarks|bot/judge|examples)/[\w./-]+", text)
    assert [path for path in scripts if "NAME" not in path and not (ROOT / path).exists()] == []
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"(?m)^make ([a-z-]+)", text)) <= set(targets)


def test_every_command_that_needs_no_network_runs(judge, tmp_path, monkeypatch, capsys):
    settings = f"test: {TEST}\nsearch: 0\nsandbox: bubblewrap\ncache-dir: {tmp_path / 'cache'}\n"
    more = {"test_more.py": PROOF.replace("test_below", "test_far_below").replace("-3", "-30")}
    with StandIn(tmp_path / "github") as hub:
        hub.repo.commit(BASE | {".github/agent-pr-judge.yml": settings})
        hub.issue(12, "clamp ignores its lower bound")
        hub.pull(13, "fix-a", GOOD, body="Fixes #12")
        hub.pull(14, "fix-b", ALSO_GOOD | more, body="Fixes #12")
        hub.repo.git("branch", "fix/parser", "fix-a")
        hub.repo.git("worktree", "add", "--detach", "../agent-1", "fix-a")
        hub.repo.git("diff", "--output=fix.patch", "main", "fix-b")
        monkeypatch.chdir(hub.repo.path)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        for name, value in hub.environment().items():
            monkeypatch.setenv(name, value)
        Path("examples").symlink_to(ROOT / "examples")
        Path("issue.md").write_text("clamp ignores its lower bound\n")
        Path("inputs.py").write_text(blocks("python", [ROOT / "docs/inputs.md"])[0])
        Path("tasks.csv").write_text("samples,correct\n10,3\n10,0\n")
        Path("outcomes.csv").write_text("a,b\n1,0\n1,1\n0,0\n")
        Path("verdicts").mkdir()
        Path("verdict.json").symlink_to("verdicts/1.json")

        wanted = [words for words in command_lines() if words[0] == "judge" and NOT_RUN.isdisjoint(words)]
        for line in dict.fromkeys(map(shlex.join, sorted(wanted, key=lambda words: words[1] != "branches"))):
            words = shlex.split(line.replace("OWNER/REPO", hub.name))
            if words[1] == "init" and "--action" not in words:  # this checkout may not have come from GitHub
                words += ["--action", "octo/agent-pr-judge@main"]
            # `judge issue` takes no cache from a repository's settings.
            exit_code = judge(words + ["--cache-dir", str(tmp_path / "cache")] * (words[1] == "issue"))
            said = capsys.readouterr()
            assert exit_code == 0 and said.out, f"{line}\n{said.out}{said.err}"
            assert "--try" not in words or "clamp(9, 0, 5)" in said.out, said.out
            if ">" in words:
                Path(words[words.index(">") + 1]).write_text(said.out)
        assert hub.states(13, 14) == ["success"] * 2 and Path(".github/workflows/judge.yml").exists()

        (winner,) = re.findall(r'"recommended": "(.*)"', Path("verdict.json").read_text())
        hub.repo.git("switch", "-q", winner)
        subprocess.run(next(b for b in blocks("sh") if b.startswith("jq ")), shell=True, check=True)
        assert "test_" in hub.repo.git("status", "--porcelain")


def test_the_architecture_names_every_folder():
    table = re.findall(r"(?m)^\| (`.*?`) \|", (ROOT / "docs/architecture.md").read_text("utf-8"))
    folders = {f"{path.parent.name}/" for path in ROOT.glob("bot/judge/*/__init__.py")}
    assert set(re.findall(r"`(\w+/)`", " ".join(table))) == folders


def test_the_code_that_the_architecture_names_exists():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`((?!tests/)\w+/[\w/]+\.(?:py|sh))`", text)
    assert paths and [path for path in paths if not (ROOT / "bot/judge" / path).exists()] == []


def test_the_examples_of_settings_are_understood():
    examples = [block for block in blocks("yaml") if next(iter(yaml.safe_load(block))) in OPTIONS.keys() - {"env"}]
    assert examples and all(
        apply(Settings(), parse_settings(b.encode(), "docs"), "docs") != Settings() for b in examples
    )


def test_the_examples_in_python_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for block in blocks("python"):
        if block.startswith("from "):
            exec(block, {})
    assert "one_pass" in capsys.readouterr().out
