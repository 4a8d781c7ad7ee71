"""Facts about how a candidate merges with the base."""

from judge.policy.phrases import quoted
from judge.policy.rules import ERROR, FAILURE, Catalogue, Rule
from judge.prose import code

FACTS: Catalogue = {
    "cannot-merge": (ERROR, lambda f: str(f.values["reason"])),
    "conflicts": (
        Rule("conflicts", blocks=True),
        lambda f: f"Resolve the conflict in {quoted(f.values['files'])} first",
    ),
    "wrong-base": (
        Rule("wrong-base", holds=True, demotes=True),
        lambda f: (
            f"Has the wrong base: it brings {f.values['commits']:,} commits. "
            "Rebase its own commits onto the base, or aim it at the branch that it started from"
        ),
    ),
    "changes-nothing": (FAILURE, lambda _: "Changes nothing"),
    "changes-missing-content": (
        Rule("not-run", holds=True),
        lambda f: f"Changes {code(f.path)}, which the judge could not provide: {f.values['reason']}",
    ),
    "missing-content": (Rule(), lambda f: f"The tests ran without {code(f.path)}: {f.values['reason']}"),
}
