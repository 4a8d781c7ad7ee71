"""What a heading or a line's name suggests, where the cells alone could be read in two ways."""

import re

AGENTS = "claude|codex|copilot|cursor|devin|jules|openhands"
_SYSTEM = re.compile(
    rf"(?:{AGENTS}|aider|gemini|gpt|llama|qwen|deepseek|opus|sonnet)(?:[-_ ]?(?:code|cli|v?\d.*))?"
    r"|(?:(?:agent|model|system)[-_ ]?)?[ab]|(?:agent|model|system)[-_ ]?\d+"
    r"|old|new|before|after|base|baseline|control|treatment|fixed|patched|ours|theirs",
    re.IGNORECASE,
)
_FLAG = re.compile(
    r"(?:(?:human|manually)[-_ ])?(?:review(?:ed)?|approved|verified|checked|accepted|merged|flaky|done|valid)"
    r"|(?:is|has|was|needs)[-_ ].*|.*\?",
    re.IGNORECASE,
)


def names_a_system(text: str) -> bool:
    return bool(_SYSTEM.fullmatch(text))


def names_a_flag(text: str) -> bool:
    """Something that is true or false of a task, such as `reviewed`."""
    return bool(_FLAG.fullmatch(text))


def heads_tasks(text: str) -> bool:
    return bool(re.match(r"task|test|issue|problem|case|instance|id\b", text, re.IGNORECASE))


def heads_systems(text: str) -> bool:
    return bool(re.fullmatch(r"(?:agent|model|system)s?(?:[-_ ]?name)?", text, re.IGNORECASE))


def heads_counts(text: str) -> bool:
    """A column that says how many tasks each line stands for."""
    return bool(re.fullmatch(r"n|count|freq(?:uency)?|total|(?:number of )?(?:tasks|tests|cases)", text, re.IGNORECASE))
