"""Facts from reading the changed code."""

from judge.policy.phrases import quoted
from judge.policy.rules import Catalogue, Rule
from judge.prose import place

FACTS: Catalogue = {
    "security-finding": (
        Rule("security", holds=True),
        lambda f: f"{place(f.path, f.line)}: {f.values['message'].rstrip('.')}",
    ),
    "unanalysed": (Rule("unanalysed"), lambda f: f"{quoted(f.values['files'])} could not be analysed"),
}
