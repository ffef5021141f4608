"""Finding sessions, and what is done about those that have ended."""

import re
import tarfile
import time

from playwright.sync_api import expect

from console_rig import Rig
from product import eventually

from .helpers import (
    LOST,
    MARKUP,
    QUICK,
    button,
    entry,
    lose_first_answer,
    status,
)

FITS = """[...document.querySelectorAll("html, nav, main, .table")]
  .every((part) => part.scrollWidth <= part.clientWidth)"""


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def pay(rig, task, test, **spec):
    """A session that has ended in doubt."""
    goals = [{"task": task, "commits": True}]
    name = rig.create(goals=goals, labels={"test": test}, desktop=QUICK, **spec)
    assert rig.ended(name)["result"]["commit"] == "COMMIT_IN_DOUBT"
    return name


def cancel_queued(rig, labels):
    rig.call("Planner/CancelSessions", selector={"labels": labels})
    while queued := rig.sessions(labels=labels, states=["SESSION_STATE_QUEUED"]):
        rig.ended(queued[0]["name"])


def test_sessions_are_filtered_paged_and_refreshed(rig, tab):
    rig.call("Planner/PauseQueue", selector={"labels": {"batch": "june"}})
    names = [rig.create(f"Job {n}", labels={"batch": "june"}) for n in range(27)]
    with tab.at("/sessions?label=batch%3Djune") as page:
        jobs = page.get_by_role("link", name="Job")
        expect(jobs).to_have_count(25)
        button(page, "Older").click()
        expect(jobs).to_have_text(["Job 1", "Job 0"])
        page.get_by_label("State").select_option("Cancelled")
        expect(page.get_by_text("No session matches")).to_be_visible()
        rig.call("Planner/CancelSession", name=names[7])
        expect(jobs).to_have_text(["Job 7"])
        page.get_by_label("Creator").fill("nobody")
        page.keyboard.press("Enter")
        expect(jobs).to_have_count(0)
        expect(page).to_have_url("/#/sessions?label=batch%3Djune&state=cancelled&creator=nobody")


def test_a_label_with_a_comma_is_given_in_quotes_and_its_link_finds_it(rig, tab):
    rig.call("Planner/PauseQueue", selector={"labels": {"test": "commas"}})
    vendor = r'vendor="Smith, \"Jo\" \\ a=b"'
    with tab.at("/new") as page:
        page.get_by_label("Task", exact=True).fill("Write to Smith")
        for labels, words in ("vendor=Smith, Jo", "double quotes"), ("a=1, a=2", "given twice"):
            enter(page, "Labels", labels)
            expect(page.get_by_role("alert")).to_contain_text(words)
        page.get_by_text("More settings").click()
        page.get_by_label("Spec as JSON").fill('{"labels": {"cost_centre": "1"}}')
        enter(page, "Labels", f"costCentre=2, {vendor}, test=commas")
        page.get_by_role("link", name=vendor).click()
        expect(page.locator(".task")).to_have_text(["Write to Smith"])
    (session,) = rig.sessions(labels={"test": "commas", "cost_centre": "1", "costCentre": "2"})
    assert session["spec"]["labels"]["vendor"] == r'Smith, "Jo" \ a=b'


def test_each_filter_is_kept_in_the_address_and_a_wrong_one_is_named(rig, tab):
    name = rig.create("Give up on the Zürich ledger", desktop=QUICK)
    model = rig.ended(name)["spec"]["model"]["id"]
    with tab.at("/sessions", expected=["400"]) as page:
        schemas = page.request.get("/openapi.json").json()["components"]["schemas"]
        reasons = page.get_by_label("Failure reason")
        expect(reasons.locator("option")).to_have_count(len(schemas["FailureReason"]["enum"]))
        reasons.select_option("Gave up")
        enter(page, "Words in the task", "ledger zürich")
        enter(page, "Model", model)
        enter(page, "Created since", "2020-06-01T09:00")
        # The tab is in Tokyo.
        expect(page).to_have_url(re.compile("since=2020-06-01T00%3A00%3A00.000Z"))
        page.reload()
        expect(page.get_by_label("Created since")).to_have_value("2020-06-01T09:00")
        expect(page.locator(".task")).to_have_text(["Give up on the Zürich ledger"])
        enter(page, "Created before", "2020-07-01T09:00")
        expect(page.get_by_text("No session matches")).to_be_visible()
        enter(page, "Words in the task", "?!")
        expect(page.get_by_role("alert")).to_contain_text("has no letter or digit")

        page.goto("/#/sessions?state=faild")
        button(page, "Retry these").click()
        expect(page.get_by_role("dialog")).to_contain_text("There is no state “faild”")


def test_a_session_in_doubt_is_reviewed_resolved_and_only_then_retried(rig, tab):
    secrets = [{"name": "pin", "value": "first-pin"}]
    name = pay(rig, f"Pay {MARKUP}", "single", businessKey=f"bill {MARKUP}", secrets=secrets)
    with tab.at("/review?label=test%3Dsingle", key=rig.new_key("reader", "read")) as page:
        expect(page.get_by_role("row").last).to_contain_text(f"bill {MARKUP}")
        expect(page.get_by_role("button", name="Resolve")).to_have_count(0)
        page.get_by_role("link", name="Replay").click()
        expect(status(page)).to_have_text("In doubt")
        expect(page.locator(".session-header").get_by_role("button")).to_have_count(0)

    with tab.at(f"/{name}", expected=["400", LOST]) as page:
        dialog, standing = page.get_by_role("dialog"), page.get_by_label("Standing")
        count = page.get_by_role("link", name="Review").locator(".count")
        in_doubt = len(rig.sessions(inDoubt=True))
        expect(count).to_have_text(str(in_doubt))
        button(page, "Retry").click()
        button(dialog, "Retry").click()
        expect(dialog.get_by_role("alert")).to_contain_text("may or may not have taken effect")
        page.keyboard.press("Escape")

        button(page, "Resolve").press("Enter")
        for key in ("ArrowDown", "Tab", *"<b>", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(standing).to_have_text("bootstrap found it not posted, just now: <b>")
        expect(status(page)).to_have_text("Failed, not posted")
        expect(count).to_have_text(str(in_doubt - 1 or ""))

        button(page, "Retry").click()
        dialog.get_by_label("Task").fill("Settle the bill")
        dialog.get_by_label("Step limit").fill("7")
        button(dialog, "Retry").click()
        expect(dialog.get_by_role("alert")).to_contain_text('the secret "pin"')
        dialog.get_by_label("Secret pin").fill("second-pin")
        lose_first_answer(page, "RetrySession")
        button(dialog, "Retry").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Settle the bill")
        standing.get_by_role("link", name=name).click()
        retry, _ = rig.sessions(labels={"test": "single"})
        expect(standing).to_contain_text(f"Retried as {retry['name']}")
        expect(page.get_by_role("button", name=re.compile("Retry|Resolve"))).to_have_count(0)
    assert retry["spec"]["limits"]["maxSteps"] == 7 and retry["spec"]["goals"][0]["commits"]


def test_a_group_of_failures_is_resolved_and_retried_as_far_as_it_was_counted(rig, tab):
    first, second = (pay(rig, f"Pay bill {n}", "group", businessKey=f"B-{n}") for n in (1, 2))
    with tab.at("/failures?label=test%3Dgroup", viewport={"width": 390, "height": 800}) as page:
        dialog = page.get_by_role("dialog")
        expect(page.locator("[data-label='In doubt']")).to_have_text("2")
        assert page.evaluate(FITS)
        page.get_by_role("link", name="Pay bill #").click()
        expect(page.locator(".task")).to_have_text(["Pay bill 2", "Pay bill 1"])
        button(page, "Resolve these").click()
        expect(dialog.get_by_role("listitem")).to_contain_text(["B-2", "B-1"])
        late = pay(rig, "Pay bill 3", "group")
        dialog.get_by_label("Not posted").check()
        button(dialog, "Resolve 2 sessions").click()
        expect(dialog).to_contain_text("Not posted: 2 sessions.")
        button(dialog, "Close").click()

        rig.call("Planner/PauseQueue", selector={"labels": {"test": "group"}})
        page.go_back()
        button(page, "Retry these").click()
        dialog.get_by_label("Step limit").fill("9")
        button(dialog, "Retry 3 sessions").click()
        expect(dialog).to_contain_text("Refused: 1 session. Retried: 2 sessions.")
        expect(dialog.get_by_role("listitem").first).to_contain_text(f"{late} may or may not")
        button(dialog, "Close").click()
        expect(page.locator("[data-label=Retried]")).to_have_text("2")

        page.goto("/#/totals?by=label&label=test%3Dgroup")
        expect(page.locator(".task")).to_have_text(["All", "group"])
        expect(page.locator("[data-label=Failed]")).to_have_text(["3", "3"])
        assert page.evaluate(FITS)
    retries = rig.sessions(labels={"test": "group"}, states=["SESSION_STATE_QUEUED"])
    steps = {each["retryOf"]: each["spec"]["limits"]["maxSteps"] for each in retries}
    assert steps == {first: 9, second: 9}


def test_many_sessions_are_retried_page_by_page_and_each_once(rig, tab):
    labels = {"test": "many"}
    rig.call("Planner/PauseQueue", selector={"labels": labels})
    names = {rig.create("Rest", labels=labels) for _ in range(101)}
    cancel_queued(rig, labels)
    with tab.at("/sessions?label=test%3Dmany&state=cancelled", expected=[LOST]) as page:
        sent = []
        page.on("request", lambda call: "RetrySessions" in call.url and sent.append(call))
        button(page, "Retry these").click()
        lose_first_answer(page, "RetrySessions")
        button(page, "Retry 101 sessions").click()
        expect(page.get_by_role("dialog")).to_contain_text("Retried: 101 sessions.")
        lost, repeated, second = (call.post_data_json["requestId"] for call in sent)
    assert lost == repeated != second
    retries = rig.sessions(labels=labels, states=["SESSION_STATE_QUEUED"])
    assert sorted(each["retryOf"] for each in retries) == sorted(names)
    cancel_queued(rig, labels)


def test_a_held_session_without_images_says_so_and_an_auditor_saves_it(rig, tab):
    roles = [f"ROLE_{role}" for role in ("READ", "RUN", "AUDIT", "ADMIN")]
    key = rig.call("Keys/CreateKey", tenant="brief", owner="auditor", roles=roles)["secret"]
    own = Rig(rig.stack.with_key(key), rig.shared, rig.browser)
    name = own.create("Pay attention", desktop=QUICK)
    own.ended(name)
    # Setting a retention starts a sweep, and the next one is 5 s away.
    time.sleep(1)
    own.call("Recorder/SetRetention", images="1s")
    eventually(lambda: own.call("Planner/GetSession", name=name).get("imagesExpired"))
    own.call("Recorder/SetLegalHold", session=name, reason="A dispute")
    with tab.at(f"/{name}", key=own.key) as page:
        expect(page.get_by_label("Standing")).to_have_text(re.compile("legal hold.*have expired"))
        entry(page, "F5").click()
        expect(page.get_by_text("The image has expired")).to_be_visible()
        expect(page.locator("main img[src]")).to_have_count(0)
        with page.expect_download() as saving:
            button(page, "Download evidence").click()
        assert saving.value.suggested_filename == name.removeprefix("sessions/") + ".tar"
        with tarfile.open(saving.value.path()) as archive:
            assert any(member.endswith(".html") for member in archive.getnames())
