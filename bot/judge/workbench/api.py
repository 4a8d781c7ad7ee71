"""The routes. Their requests and replies are public: add fields, never rename or remove one."""

import json
import shlex
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import msgspec
import yaml
from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from judge.errors import InputError
from judge.files import parse_verdict
from judge.ranking.saved import settings_of
from judge.report.verdicts import rerank
from judge.report.wording import headline
from judge.settings import Settings, apply
from judge.settings.flags import as_flags
from judge.settings.ranking import METHODS, RankSettings
from judge.stats import bootstrap, passing
from judge.stats.reading import read_outcomes, read_tasks
from judge.stats.receipt import check_size, whole
from judge.stats.sentences import describe_comparison, describe_pass_at_k, points
from judge.workbench.ranking import cautions, row_notes

MAX_OUTCOMES = 100_000
MAX_RESAMPLES = 100_000
MAX_TASKS = 10_000
MAX_SAMPLES = 10_000
MAX_CANDIDATES = 100
MAX_LINES = MAX_OUTCOMES + 1000

Text = Annotated[str | None, Field(description="The content of a JSON or CSV file, in place of the lists.")]
Outcomes = Annotated[list[bool] | None, Field(min_length=1, max_length=MAX_OUTCOMES, fail_fast=True)]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class CompareRequest(RequestBody):
    a: Outcomes = None
    b: Outcomes = None
    text: Text = None
    columns: tuple[str, str] | None = Field(None, description="The two systems in `text`, where it has more.")
    seed: int = Field(0, ge=0, le=bootstrap.MAX_SEED)
    resamples: int = Field(bootstrap.DEFAULT_RESAMPLES, ge=1, le=MAX_RESAMPLES)
    confidence: float = Field(bootstrap.DEFAULT_CONFIDENCE, gt=0, lt=1)


class TaskCounts(RequestBody):
    samples: int = Field(ge=1, le=MAX_SAMPLES)
    correct: int = Field(ge=0)


class PassAtKRequest(RequestBody):
    tasks: Annotated[list[TaskCounts] | None, Field(min_length=1, max_length=MAX_TASKS, fail_fast=True)] = None
    text: Text = None
    k: int = Field(ge=1, le=MAX_SAMPLES)


class RankRequest(RequestBody):
    # Anything is let in, so that what is not a verdict gets the same sentence as in the terminal.
    verdict: SkipValidation[dict[str, Any]] = Field(
        description=f"Saved with `--json`; at most {MAX_CANDIDATES} candidates."
    )
    scoring: str | None = Field(None, description=f"One of {', '.join(METHODS)}. By default, the verdict's own.")
    weights: dict[str, float] = Field({}, description="By dimension; laid over the verdict's own.")


@dataclass(frozen=True)
class CompareReply:
    receipt: bootstrap.Comparison
    summary: list[str]
    distribution: Annotated[list[tuple[float, int]], Field(description="Each difference, and its resamples.")]
    interval: Annotated[tuple[str, str], Field(description="Its two ends in points, as `summary` writes them.")]


@dataclass(frozen=True)
class PassAtKReply:
    receipt: passing.PassAtK
    summary: list[str]
    curve: Annotated[list[float], Field(description=f"pass@1, pass@2 and so on; at most {passing.CURVE_POINTS}.")]


@dataclass(frozen=True)
class RankReply:
    verdict: dict[str, Any]
    headline: str
    settings: Annotated[str, Field(description="YAML for the settings file.")]
    flags: Annotated[str, Field(description="The same settings, for `judge rank`.")]
    cautions: Annotated[list[str], Field(description="Open questions, warnings, overrides, and what to check.")]
    notes: Annotated[dict[str, list[str]], Field(description="By label: what a candidate's figures do not show.")]


@dataclass(frozen=True)
class Refusal:
    error: str


router = APIRouter(prefix="/api", responses={413: {"model": Refusal}, 422: {"model": Refusal}})


@router.post("/compare")
def compare(request: CompareRequest) -> CompareReply:
    """Compare two systems' outcomes on the same tasks."""
    if request.text is not None and request.a is None and request.b is None:
        outcomes = read_outcomes(_text(request.text), request.columns)
        a, b, names, left_out = outcomes.a, outcomes.b, outcomes.names, outcomes.left_out
        check_size(max(len(a), len(b)), "`text`", MAX_OUTCOMES)
    elif request.text is None and request.a and request.b:
        a, b, names, left_out = request.a, request.b, ("a", "b"), ()
    else:
        raise InputError("Give either both `a` and `b`, or `text`.")
    seed, resamples = request.seed, request.resamples
    result = bootstrap.compare(a, b, seed=seed, resamples=resamples, confidence=request.confidence, names=names)
    leads = Counter(bootstrap.resampled_leads(result.n, result.a_only, result.b_only, resamples, seed))
    return CompareReply(
        receipt=result,
        summary=describe_comparison(result, left_out),
        distribution=[(lead / result.n, times) for lead, times in leads.items()],
        interval=(points(result.ci_low), points(result.ci_high)),
    )


@router.post("/pass-at-k")
def pass_at_k(request: PassAtKRequest) -> PassAtKReply:
    """The chance that one of k samples is correct, averaged over tasks."""
    if request.text is not None and request.tasks is None:
        tasks = read_tasks(_text(request.text))
        check_size(len(tasks), "`text`", MAX_TASKS)
        for task in tasks:
            whole(task.samples, f"{task.place}: `samples`", 1, MAX_SAMPLES)
    elif request.text is None and request.tasks:
        tasks = [passing.Task(task.samples, task.correct, f"`tasks[{i}]`") for i, task in enumerate(request.tasks)]
    else:
        raise InputError("Give either `tasks` or `text`.")
    result = passing.mean_pass_at_k(tasks, request.k)
    return PassAtKReply(result, describe_pass_at_k(result), passing.curve(tasks))


@router.post("/rank")
def rank(request: RankRequest) -> RankReply:
    """Rank a saved verdict again, under another method or other weights."""
    saved = parse_verdict(json.dumps(request.verdict), "verdict")
    if len(saved.ranking) > MAX_CANDIDATES:
        raise InputError(f"`verdict.ranking` has {len(saved.ranking):,} candidates; the limit is {MAX_CANDIDATES}.")
    own = settings_of(saved)
    weights = {name: str(weight) for name, weight in (own.weights | request.weights).items()}
    settings = apply(Settings(**asdict(own)), {"scoring": request.scoring, "weights": weights}, "the request")
    verdict = rerank(saved, settings)
    return RankReply(
        verdict=msgspec.to_builtins(verdict),
        headline=headline(verdict),
        settings=_settings_file(settings),
        flags=shlex.join(as_flags(settings, ("scoring", "weights"))),
        cautions=cautions(verdict),
        notes=row_notes(verdict),
    )


def _text(text: str) -> str:
    if max(text.count("\n"), text.count("\r")) > 2 * MAX_LINES:  # JSON may have a line for each of a task's outcomes
        raise InputError(f"`text` has more lines than the limit of {2 * MAX_LINES:,}.")
    return text.removeprefix("\ufeff").encode(errors="replace").decode()


def _settings_file(settings: RankSettings) -> str:
    weights = {name: int(weight) if weight == int(weight) else weight for name, weight in settings.weights.items()}
    judgments = {"judgments": settings.judgments} if settings.judgments else {}
    return yaml.safe_dump({"scoring": settings.scoring, "weights": weights, **judgments}, sort_keys=False)
