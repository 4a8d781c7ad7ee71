"""What is on the caller's PATH works in bubblewrap, and brings nothing private with it."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from judge.sandbox.protocol import Job


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def log(workspace, monkeypatch):
    def run(command, *folders, hidden=()):
        monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
        return workspace("bubblewrap", hidden=hidden).run(Job(command=f"exec 2>&-; {command}", timeout=60)).log

    return run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("folder", [".venv", "."])
def test_a_venv_in_the_hidden_checkout_works_alone(home, log, folder):
    checkout = home / "checkout"
    venv.create(checkout / folder, symlinks=True)
    write(next((checkout / folder).glob("lib/*/site-packages")) / "tool.py", "print('tool')")
    for private in (checkout / ".git/config", checkout / "scripts/deploy", checkout / folder / "pip.conf"):
        write(private, "private\n")
    command = f"python -m tool; cd {checkout}; cat .git/config scripts/deploy {folder}/pip.conf"
    assert log(command, checkout / folder / "bin", checkout / "scripts", hidden=[checkout]) == "tool\n"


def test_shims_reach_their_versions(home, log):
    write(home / ".pyenv/shims/tool", f"#!/bin/sh\nexec {home}/.pyenv/versions/1/bin/tool\n")
    write(home / ".pyenv/versions/1/bin/tool", "#!/bin/sh\necho version 1\n")
    assert log("tool", home / ".pyenv/shims") == "version 1\n"


def test_a_prefix_brings_its_libraries_but_not_its_credentials(home, log):
    prefix = home / "versions/20"
    write(prefix / "lib/cli", f"#!/bin/sh\ncat {prefix}/lib/data {prefix}/credentials.toml\n")
    write(prefix / "lib/data", "data\n")
    write(prefix / "credentials.toml", "private\n")
    (prefix / "bin").mkdir()
    (prefix / "bin/tool").symlink_to("../lib/cli")
    (home / "current").symlink_to(prefix)
    assert log("tool", home / "current/bin") == "data\n"


def test_programs_and_packages_installed_for_the_user_work(home, log):
    version = "python{}.{}".format(*sys.version_info)
    write(home / f".local/lib/{version}/site-packages/mine.py", "print('package')")
    write(home / ".local/share/pipx/tool/bin/tool", "#!/bin/sh\necho program\n")
    write(home / ".local/share/keyrings/login", "private\n")
    (home / ".local/bin").mkdir()
    (home / ".local/bin/tool").symlink_to(home / ".local/share/pipx/tool/bin/tool")
    command = f"tool; {sys.base_prefix}/bin/{version} -m mine; cat {home}/.local/share/keyrings/login"
    assert log(command, home / ".local/bin") == "program\npackage\n"


def test_the_judges_own_python_works_when_it_is_not_on_path(log, monkeypatch):
    monkeypatch.setenv("PATH", f"{shutil.which('bwrap').removesuffix('/bwrap')}:/usr/bin:/bin")
    command = f"{sys.executable} -c 'import pytest; print(pytest.__file__)'"
    assert log(command) == subprocess.check_output(command, shell=True, text=True)


def test_installing_a_package_changes_the_identity(home, sandbox, monkeypatch):
    venv.create(home / "venv", symlinks=True)
    monkeypatch.setenv("PATH", f"{home}/venv/bin:{os.environ['PATH']}")
    packages = next(home.glob("venv/lib/*/site-packages"))
    os.utime(packages, (0, 0))
    before = sandbox("bubblewrap").identity
    (packages / "tool-2.dist-info").mkdir()
    assert sandbox("bubblewrap").identity != before
