"""What GitHub's own Markdown renderer makes of a text."""

from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.comments, self.open = [], [], []
        self.text = ""
        self.prose = ""  # the text outside code, where GitHub looks for mentions and references
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))
        assert not self.open

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.prose += " " if tag in ("strong", "em") else "\0"

    def handle_data(self, data):
        self.text += data
        self.prose += "" if "code" in self.open else data

    def handle_comment(self, data):
        self.comments.append(data)

    @property
    def structure(self):
        return [tag for tag in self.tags if tag != "code"]
