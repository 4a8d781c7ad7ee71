"""The leaderboard as text, Markdown and one self-contained HTML page."""

from collections.abc import Iterator
from dataclasses import dataclass

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from judge.prose import code, count, listing
from judge.report import escaping, text
from judge.report.templating import built_in
from judge.stats.bootstrap import FEW_DIFFERING, Comparison
from judge.stats.leaderboard import MOST_COMPARED, MOST_RATED, Agent, Leaderboard
from judge.stats.sentences import excludes_zero, is_clear, is_significant, p_value, points

MOST_PAIRS_SHOWN = 15


@dataclass(frozen=True)
class Table:
    """Its cells are sentences. A heading that starts with `>` is aligned right."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str


def render_text(board: Leaderboard) -> str:
    parts = ["\n".join(map(text.wrap, _summary(board)))]
    for table in _tables(board):
        parts += [f"{table.title}\n{text.table(table.headings, table.rows)}", text.wrap(table.note)]
    return "\n\n".join([*parts, text.wrap(board.scope)]) + "\n"


def render_markdown(board: Leaderboard) -> str:
    headline, *rest = (escaping.markdown(sentence, in_table=False) for sentence in _summary(board))
    parts = [f"**{headline}**\n{' '.join(rest)}"]
    for table in _tables(board):
        lines = [
            [heading.removeprefix(">") for heading in table.headings],
            ["--:" if heading.startswith(">") else "---" for heading in table.headings],
            *([escaping.markdown(cell) for cell in row] for row in table.rows),
        ]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        parts += [f"### {escaping.markdown(table.title)}", grid, escaping.markdown(table.note)]
    return "\n\n".join([*parts, board.scope]) + "\n"


def render_html(board: Leaderboard) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["prose"] = lambda sentence: Markup(escaping.markup(sentence))
    ratings = [agent.rating for agent in board.agents if agent.rating]
    low = min((rating.low for rating in ratings), default=1500) // 100 * 100
    high = max((rating.high for rating in ratings), default=1500) // 100 * 100 + 100
    return environment.from_string(built_in("leaderboard.html.j2")).render(
        board=board,
        summary=list(_summary(board)),
        tables=list(_tables(board)),
        ticks=range(low, high + 1, 100 * ((high - low) // 600 + 1)),
        along=lambda value: f"{100 * (value - low) / (high - low):.1f}%",
    )


def _summary(board: Leaderboard) -> Iterator[str]:
    yield from _headline(board)
    left_out = [count(board.repeats, "repeated verdict")] * bool(board.repeats)
    left_out += [f"{count(board.lone, 'verdict')} with no rival"] * bool(board.lone)
    yield f"{count(len(board.agents), 'agent')} in {count(board.contests, 'contest')}."
    if left_out:
        yield f"Left out: {listing(left_out)}."
    if board.followed and board.followed.of:
        followed = f"{board.followed.count:,} of the {count(board.followed.of, 'contest')}"
        yield f"People merged what the judge recommended in {followed} where they merged anything."


def _headline(board: Leaderboard) -> list[str]:
    rated = [agent for agent in board.agents if agent.rating]
    if len(rated) < 2:
        return ["No two agents have met in a contest yet."]
    first, second = rated[:2]
    pairs = {pair.b_name: pair for pair in board.comparisons if pair.a_name == first.name}
    level = first.rating and second.rating and first.rating.value == second.rating.value
    if contrary := _wins_against(first, rated, pairs):
        rating = f"{code(first.name)} {'shares' if level else 'has'} the highest rating"
        why = "A rating counts every place and who the rivals were; a win is first place only."
        return [f"Ratings and wins disagree: {rating}, but {contrary}.", why]
    if level and first.wins != second.wins:
        wins = f"{code(first.name)} won {_wins(first)} contests, and {code(second.name)} {_wins(second)}"
        return [f"{code(first.name)} and {code(second.name)} have the same rating, but {wins}."]
    if level:
        return [f"{code(first.name)} and {code(second.name)} are level."]
    pair = pairs.get(second.name)
    if pair and pair.delta > 0 and is_clear(pair):
        return [f"{code(first.name)} leads, and beats {code(second.name)} by more than luck explains."]
    return [f"{code(first.name)} leads, but its lead over {code(second.name)} could be luck."]


def _wins_against(first: Agent, rated: list[Agent], pairs: dict[str, Comparison]) -> str:
    """How first places favour another agent than the best rated: overall, or where the two met."""
    winner = max(rated, key=lambda agent: agent.wins)
    if winner.wins > first.wins:
        return f"{code(winner.name)} won more contests ({_wins(winner)}, against {_wins(first)})"
    worst = min(pairs.values(), key=lambda pair: pair.a_only - pair.b_only, default=None)
    if worst and worst.delta < 0:
        times = f"{worst.b_only:,} to {worst.a_only:,}"
        return f"{code(worst.b_name)} came first more often where the two met ({times})"
    return ""


def _wins(agent: Agent) -> str:
    return f"{agent.wins:,} of {agent.contests:,}"


def _tables(board: Leaderboard) -> Iterator[Table]:
    agents = board.agents[:MOST_RATED]
    if agents:
        merged = [">Merged"] * (board.followed is not None)
        note = "Ratings are on the Elo scale, with 1500 as the average. A tie is a first place shared with a rival."
        note += " Merged is how often people took the agent's recommended attempt." * bool(merged)
        note += f" The JSON has all {len(board.agents):,} agents." * (len(board.agents) > len(agents))
        headings = ["Agent", ">Rating", ">95% interval", ">Contests", ">Eligible", ">Wins", ">Ties", *merged]
        yield Table("Agents", headings, [_agent(agent) for agent in agents], note)
    if repeaters := [agent for agent in agents if agent.pass_at_k]:
        ks = range(1, max(len(agent.pass_at_k) for agent in repeaters) + 1)
        rows = [
            [code(agent.name), f"{agent.repeated:,}", *(_percent(agent.pass_at_k.get(k)) for k in ks)]
            for agent in repeaters
        ]
        note = "The chance that one of k attempts is eligible, in the contests where the agent made several."
        yield Table("Several attempts", ["Agent", ">Contests", *(f">pass@{k}" for k in ks)], rows, note)
    if board.comparisons:
        telling = sorted(board.comparisons, key=lambda pair: -pair.n)[:MOST_PAIRS_SHOWN]
        pairs = [pair for pair in board.comparisons if pair in telling]
        note = "How much more often A than B came first in the contests that both entered, in percentage points, "
        note += f"with McNemar's exact p. An interval needs {FEW_DIFFERING} contests in which only one came first. "
        note += "Among many pairs, about one in twenty looks clear by luck."
        if any(not pair.warnings and excludes_zero(pair) != is_significant(pair) for pair in pairs):
            note += (
                " The intervals are approximate: a lead counts only if its interval leaves out 0 and p is below 0.05."
            )
        if len(pairs) < len(board.comparisons):
            note += f" These pairs met most often; the JSON has all among the {MOST_COMPARED} busiest agents."
        headings = ["A", "B", ">Shared", ">Lead", ">95% interval", ">p"]
        yield Table("Head to head", headings, [_pair(pair) for pair in pairs], note)


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def _agent(agent: Agent) -> list[str]:
    rating = [str(agent.rating.value), f"{agent.rating.low} to {agent.rating.high}"] if agent.rating else ["n/a"] * 2
    merged = [f"{agent.merged.count:,}/{agent.merged.of:,}" if agent.merged.of else "n/a"] if agent.merged else []
    counts = [f"{agent.contests:,}", _percent(agent.eligible_rate), f"{agent.wins:,}", f"{agent.ties:,}"]
    return [code(agent.name), *rating, *counts, *merged]


def _pair(pair: Comparison) -> list[str]:
    interval = "too few" if pair.warnings else f"{points(pair.ci_low)} to {points(pair.ci_high)}"
    return [code(pair.a_name), code(pair.b_name), f"{pair.n:,}", points(pair.delta), interval, p_value(pair.mcnemar_p)]
