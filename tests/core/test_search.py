"""Where the search for differing inputs takes its values from."""

import pytest

from judge.languages.watching import values_in


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('"".join(w[0] for w in name.replace("-", " ").split())', [0, "-", " "]),
        ("It doesn't take 'a b', and it's slow for -12 or v1.5.", ["a b", -12]),
        (r'''text.replace("\"", "x") + f'{n}' + "it's"''', ["x", "{n}", "it's"]),
        (f"show('{'x' * 61}', 'y', 'y')", ["y"]),
    ],
)
def test_values_are_whole_literals(text, values):
    assert values_in(text) == values
