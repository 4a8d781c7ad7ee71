"""Every language copes with damaged text, and reads Windows line ends as Unix ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.languages import language_of
from tests.languages.changes import change
from tests.languages.toolchains import project_of

SAMPLES = {
    "test_a.py": "import a\nclass T(B):\n    @m(1)\n    def test_a(self):\n        if x == 'é 1': return {3: 4}\n"
    "        assert f([1, 2]) == 3\n",
    "a.test.ts": "import {a} from './a';\nconst b = 1;\ndescribe('s', () => {\n it.each([[1, 2]])('é', (x) => {\n"
    "  if (x === 3) { return 4; }\n  expect(a(x)).toBe(b);\n });\n});\n",
    "a_test.go": 'package a\nimport "testing"\nvar b = map[int]int{3: 4}\nfunc (s S) M() {}\n'
    'func TestA(t *testing.T) {\n\tif f(b) == 3 {\n\t\tt.Error("é")\n\t}\n}\n',
}


@pytest.mark.parametrize("path", SAMPLES)
@given(start=st.integers(0, 170), length=st.integers(0, 12), noise=st.text("(){}'\n /*\\,.\0é", max_size=2))
def test_damaged_text(path, start, length, noise):
    language, sample = language_of(path), SAMPLES[path]
    text = sample[:start] + noise + sample[start + length :]
    names = [test.name for test in language.definitions(path, text)]
    assert (language.excerpt(path, text, names, "_a1") is not None) == bool(names)
    if names and (planted := language.plant(path, text, "zebra")):
        assert "zebra" in language.definitions(path, planted)[-1].name
    language.statements(path, text), language.vocabulary(path, text), language.executable_lines(path, text)
    language.suspicions(change(f"a.{path.rpartition('.')[2]}", None, text.encode()), [text])
    language.recognise(text, project_of({}))


@pytest.mark.parametrize("path", SAMPLES)
def test_line_ends(path):
    language, text = language_of(path), SAMPLES[path]
    windows = text.replace("\n", "\r\n")
    assert language.definitions(path, windows) == language.definitions(path, text) != ()
    assert language.statements(path, windows) == language.statements(path, text)
