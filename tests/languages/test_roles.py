import pytest

from judge.languages import language_of, role_of, runner_settings, shadows_runner

ROLES = {
    "source": """web/test/client.py kit/testing/util.py kit/testing/pytest.py src/_pytest/main.py src/pytest.py
        src/pluggy/_hooks.py web/commands/test.py web/docs/views.py src/lib.rs src/main/java/Contest.java
        src/cart.ts pkg/cart.go""",
    "test": """tests/app/tests.py pkg/tests/test_x.py test/test_x.py testing/test_x.py pkg/x_test.py test_x.py
        src/test/java/CartTest.java spec/cart_spec.rb a/b.test.tsx test/cart.js a/__tests__/b.js a/b_test.go""",
    "test-support": """tests/app/models.py testing/python/collect.py tests/runtests.py tests/run_tests.py
        tests/roots/a/index.rst tests/samples/a/pyproject.toml pkg/testdata/a.json
        test/helpers/db.js a/__snapshots__/b.test.js.snap""",
    "runner": """conftest.py tests/conftest.py vendor/conftest.py pytest.ini src/sitecustomize.py usercustomize.py a.pth
        pkg/__pycache__/a.cpython-311.pyc x-1.dist-info/entry_points.txt pytest.py pytest/__main__.py unittest.py
        jest.config.js web/vitest.config.mts node_modules/.bin/jest""",
    "dependencies": """pyproject.toml setup.cfg setup.py tox.ini requirements-dev.txt requirements/ci.txt uv.lock
        package.json yarn.lock api/go.mod""",
    "generated": "pkg/_vendor/six.py api_pb2.py node_modules/a/index.js static/app.min.js",
    "docs": "README.md docs/conf.py docs/topics/testing/tools.txt docs/ref/constraints.txt CHANGES",
    "other": ".github/workflows/ci.yml Makefile web/templates/a.html models/weights.pth",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role, paths in ROLES.items() for path in paths.split()])
def test_role(path, role):
    assert role_of(path) == role


def test_language_goes_by_suffix():
    assert language_of("a/b.py").name == "Python"
    assert language_of("a/b.rs") is None


def test_only_top_level_modules_shadow_the_runner():
    for path in ("src/pytest.py", "_pytest/main.py", "pluggy/__init__.py", "argparse.py", "src/xml/__init__.py"):
        assert shadows_runner(path), path
    for path in ("pkg/json.py", "cart.py", "html/index.html", "code/sample.py", "test/test_x.py", "test/__init__.py"):
        assert not shadows_runner(path), path


@pytest.mark.parametrize(
    ("path", "plain", "same", "different"),
    [
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\naddopts = '-q'",
            '[project]\nname = "a"\n[tool.pytest.ini_options]\n# why\naddopts="-q"',
            "[tool.pytest.ini_options]\naddopts = '-q'\n[project.entry-points.pytest11]\na = 'b'",
        ),
        ("setup.cfg", "[tool:pytest]\naddopts = -q", "[a]\nb=5%\n[tool:pytest]\naddopts=\n -q", "[tool:pytest]\na=b"),
        ("tox.ini", "[pytest]\naddopts = -q", "[tox]\n[pytest]\naddopts = -q", "[pytest]\naddopts = -k a"),
    ],
)
def test_runner_settings_ignore_the_rest_of_a_manifest(path, plain, same, different):
    assert runner_settings(path, plain) == runner_settings(path, same) != runner_settings(path, different)
    assert runner_settings(path, "[[[") == ""
