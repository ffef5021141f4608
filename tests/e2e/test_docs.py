"""The manual agrees with itself and with the API."""

import re

from manual import PAGES
from product import ROOT


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in PAGES
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for _, target, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - listed == set()


def test_each_failure_reason_says_whether_to_retry():
    proto = (ROOT / "proto/steadyhand/v1/session.proto").read_text()
    reasons = re.findall(r"FAILURE_REASON_(\w+) = [1-9]", proto)
    table = (ROOT / "docs/api.md").read_text().split("| A retry helps |")[1].split("\n\n")[0]
    assert sorted(re.findall(r"`([A-Z_]+)`", table)) == sorted(reasons)
