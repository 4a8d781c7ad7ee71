import pytest

from judge.cli.main import main


@pytest.fixture
def judge(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
