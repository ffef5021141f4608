"""An archive's own page."""

import re

from playwright.sync_api import expect

from .helpers import HOSTILE, open_report, unpack


def test_the_report_plays_and_keeps_text_as_text(office, members):
    def visit(page):
        steps, caption = page.get_by_role("list", name="Steps"), page.locator("#caption")
        for words in (
            "Asked by clerk",
            "Refused by the policy",
            "Approved by manager",
            "Goal reached",
        ):
            expect(steps).to_contain_text(words)
        expect(steps).to_contain_text("I will enter the vendor")
        assert steps.text_content().count(HOSTILE) == 2
        assert page.locator("img").count() == 0
        page.keyboard.press("ArrowDown")
        expect(caption).to_contain_text(re.compile(r"Step 1 .*click \(\d+, \d+\)"))
        mark = page.locator("circle.ink")
        assert f"({mark.get_attribute('cx')}, {mark.get_attribute('cy')})" in caption.text_content()
        assert page.locator("image").evaluate("image => image.decode().then(() => true)")
        page.keyboard.press("Space")
        expect(caption).not_to_contain_text("Action done: click")
        page.keyboard.press("End")
        expect(page.get_by_role("button", name="Play")).to_be_visible()
        expect(page.locator("[aria-current]")).to_contain_text("Ended: succeeded")

    open_report(office, members, visit)


def test_a_resolution_is_in_the_summary_and_the_report(tenant):
    name = tenant.create(goals=[{"task": "Post it", "commits": True}])
    tenant.waiting(name)
    tenant.call("Planner/CancelSession", name=name)
    tenant.ended(name)
    for commit in "COMMIT_COMMITTED", "COMMIT_NOT_COMMITTED":
        tenant.call("Recorder/ResolveSession", name=name, commit=commit, note=HOSTILE)
    archive = tenant.export(name)
    summary = tenant.verify(archive)
    assert "cancelled, in doubt" in summary
    assert "by clerk, resolved as not posted" in summary
    assert "\x1b" not in summary + tenant.stack.cli("ledger").stdout

    def visit(page):
        assert "not posted, by clerk" in page.locator("#summary").text_content()
        assert HOSTILE in page.locator("#summary").text_content()

    open_report(tenant, unpack(archive), visit)
