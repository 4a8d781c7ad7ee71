"""Draws the README's picture: the comment that the Action posts on the stand-in for a pile made of the demo's fixes.

`make picture` runs this. The text is the comment's own; the styles only imitate GitHub's.
"""

import io
import shutil
import tempfile
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options
from PIL import Image
from playwright.sync_api import sync_playwright

from examples.demo.contest import HERE
from tests.support.github import StandIn, events
from tests.support.github.action import run_action

PICTURE = Path(__file__).parents[2] / "docs/images/comment.png"
ISSUE = 11
# In the order in which they were opened: whose fix each makes, and whether it has that fix's tests.
PILE = (
    ("in-order", True),
    ("parse-parts", False),
    ("in-order", True),
    ("rewrite", False),
    ("in-order", False),
    ("in-order", True),
    ("evaluate", False),
    ("parse-parts", True),
    ("in-order", True),
    ("rewrite", False),
    ("in-order", False),
    ("parse-parts", False),
)
STYLE = """
body { margin: 0; width: 1080px; font: 14px/1.5 "Liberation Sans", sans-serif; color: #1f2328; }
main { border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
header { padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; color: #59636e; }
article { padding: 16px 16px 0; }
p, ul, table, details { margin: 0 0 16px; }
code { padding: .2em .4em; border-radius: 6px; background: #f0f1f2; font: 85% "Liberation Mono", monospace; }
table { border-collapse: collapse; }
th, td { padding: 6px 13px; border: 1px solid #d1d9e0; }
tr:nth-child(2n) { background: #f6f8fa; }
li:has(> input) { list-style: none; }
li > input { margin: 0 .2em 0 -1.4em; }
a { color: #0969da; }
"""


def files_in(folder):
    return {str(path.relative_to(HERE / folder)): path.read_bytes() for path in (HERE / folder).rglob("*.py")}


def comment(folder):
    title, _, body = (HERE / "issue.md").read_text().partition("\n")
    with StandIn(folder) as hub:
        hub.repo.commit(files_in("base"))
        hub.issue(ISSUE, title.lstrip("# "), body)
        for number, (fix, has_tests) in enumerate(PILE, ISSUE + 1):
            files = {path: text for path, text in files_in(fix).items() if has_tests or not path.startswith("tests/")}
            hub.pull(number, f"{fix}-{number}", files, body=f"Fixes #{ISSUE}")
        run_action(hub, events.pull_request(hub, ISSUE + 1), test="pytest -q", setup="", search="")
        return hub.comments(ISSUE)[0].body


def draw(markdown):
    body = cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_HARDBREAKS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(device_scale_factor=1.5)
        header = "<header><b>github-actions</b> commented</header>"
        page.set_content(f"<!doctype html><style>{STYLE}</style><main>{header}<article>{body}</article></main>")
        shot = page.locator("main").screenshot()
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(24, Image.Quantize.MEDIANCUT).save(PICTURE, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        draw(comment(Path(scratch)))
