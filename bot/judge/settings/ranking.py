"""Settings for ranking, the gate and the optional model."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from judge.errors import InputError
from judge.prose import code
from judge.settings.values import Trust, boolean, choice, integer, known, number, option, pairs, text
from judge.types.verdict import DEFAULT_WEIGHTS, DIMENSIONS

METHODS = ("weighted", "consensus", "copeland", "borda", "topsis", "promethee", "ahp", "elo", "ensemble")
CONVERGENCE = "convergence"
CRITERIA = (*DIMENSIONS, CONVERGENCE)
STRONGEST_JUDGMENT = 9


def weights(value: object) -> dict[str, float]:
    given = {known(name, DIMENSIONS, "a dimension"): number(0, 1e6)(item) for name, item in pairs(value).items()}
    merged = DEFAULT_WEIGHTS | given
    if max(merged.values()) < 1e-6:
        raise InputError("At least one weight must be above 0.")
    return merged


def _ratio(value: object) -> float:
    """`3`, `0.5` or `1/3`, on Saaty's scale."""
    above, _, below = text(value).partition("/")
    term = number(0.11, STRONGEST_JUDGMENT)
    ratio = term(above) / term(below or "1")
    if not 0.11 <= ratio <= STRONGEST_JUDGMENT:
        raise InputError(f"{code(text(value))} is not from 1/9 to 9.")
    return ratio


def judgments(value: object) -> dict[str, float]:
    """`correctness/security=3`: the first criterion matters three times as much as the second."""
    result: dict[str, float] = {}
    for pair, ratio in pairs(value).items():
        sides = [known(side, CRITERIA, "a criterion") for side in pair.split("/")]
        if len(sides) != 2 or sides[0] == sides[1]:
            raise InputError(f"{code(pair)} must name two different criteria, as in `correctness/security=3`.")
        if "/".join(sides) in result or "/".join(reversed(sides)) in result:
            raise InputError(f"{code(pair)} is judged twice. Keep one.")
        result["/".join(sides)] = _ratio(ratio)
    return result


def endpoint(value: object) -> str:
    # The address is not repeated in the message, because a mistyped one may hold a key.
    try:
        parts = urlsplit(text(value))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("Expected an address such as `http://localhost:8080/v1`.")
    if "@" in parts.netloc:
        raise InputError("Put the key in `JUDGE_LLM_KEY`, not in the address.")
    return text(value)


@dataclass(frozen=True, kw_only=True)
class RankSettings:
    scoring: str = option("weighted", choice(*METHODS), "The ranking method.")
    weights: dict[str, float] = option(DEFAULT_WEIGHTS, weights, "Weights such as correctness=50, security=20.")
    judgments: dict[str, float] = option({}, judgments, "For ahp: pairwise judgments such as correctness/security=3.")
    min_score: float | None = option(None, number(0, 100), "The least composite that passes the gate.")
    require_recommended: bool = option(False, boolean, "Only the recommended candidate passes the gate.")
    require_approval: bool = option(True, boolean, "A changed expectation waits for a maintainer's approval.")
    require_proof: bool = option(
        False, boolean, "A candidate for an issue passes only if something that fails on the base passes with it."
    )
    # The command that reproduces a verdict is posted, and the model's address may be private.
    llm_url: str = option(
        "",
        endpoint,
        "Base URL of an OpenAI-compatible endpoint; its key is in JUDGE_LLM_KEY.",
        trust=Trust.OWN_REPOSITORY,
        reproduced=False,
    )
    llm_model: str = option("", text, "The model to ask there.", trust=Trust.OWN_REPOSITORY, reproduced=False)
    llm_max_calls: int = option(24, integer(1, 1000), "The most questions put to the model for one verdict.")
    llm_timeout: float = option(300.0, number(0.1, 3600), "Seconds to wait for one reply from the model.")
