"""Settings for ranking, the gate and the optional model."""

from dataclasses import dataclass

from judge.errors import InputError
from judge.model.verdict import DEFAULT_WEIGHTS, DIMENSIONS
from judge.settings.values import boolean, choice, known, number, option, pairs, text

METHODS = ("weighted", "consensus", "copeland", "borda", "topsis", "promethee", "ahp", "elo", "ensemble")


def weights(value: object) -> dict[str, float]:
    given = {known(name, DIMENSIONS, "a dimension"): number(0, 1e6)(item) for name, item in pairs(value).items()}
    merged = DEFAULT_WEIGHTS | given
    if not any(merged.values()):
        raise InputError("At least one weight must be above 0.")
    return merged


@dataclass(frozen=True, kw_only=True)
class RankSettings:
    scoring: str = option("weighted", choice(*METHODS), "The ranking method.")
    weights: dict[str, float] = option(DEFAULT_WEIGHTS, weights, "Weights such as correctness=50, security=20.")
    min_score: float | None = option(None, number(0, 100), "The least composite that passes the gate.")
    require_recommended: bool = option(False, boolean, "Only the recommended candidate passes the gate.")
    require_approval: bool = option(True, boolean, "A changed expectation waits for a maintainer's approval.")
    llm_url: str = option("", text, "Base URL of an OpenAI-compatible endpoint; its key is read from JUDGE_LLM_KEY.")
    llm_model: str = option("", text, "The model to ask there.")
