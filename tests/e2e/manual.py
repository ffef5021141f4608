"""Reads the code blocks of the manual."""

import re
import textwrap
from dataclasses import dataclass

from product import ROOT

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("clients/*/README.md")),
    *sorted(ROOT.glob("skills/*/*.md")),
]


@dataclass
class Block:
    # Such as "docs/cli.md:5".
    place: str
    language: str
    text: str


def blocks_of(page):
    text = page.read_text()
    for found in re.finditer(r"^ *```(\w*)\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE):
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.relative_to(ROOT)}:{line}", found[1], textwrap.dedent(found[2]))


def blocks(language):
    return [block for page in PAGES for block in blocks_of(page) if block.language == language]
