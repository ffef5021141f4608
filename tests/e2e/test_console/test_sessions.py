"""Starting, watching, steering and replaying sessions."""

import base64
import io
import json
import re

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from console_rig import SCREEN
from logged_app import LoggedApp
from product import eventually
from web_site import web_site

from .helpers import (
    LOST,
    MARKUP,
    QUICK,
    button,
    colour_under_mark,
    entry,
    heading,
    intercept,
    lose_first_answer,
    status,
)


def until(page, probe, what):
    # Playwright delivers events only during a call.
    eventually(lambda: page.title() and probe(), what)


def refuse(page, held):
    until(page, lambda: held, "the call")
    error = {"status": "FAILED_PRECONDITION", "message": "Not now."}
    held.pop().fulfill(status=400, json={"error": error})


def test_an_error_is_shown_though_its_dialog_was_closed(tab):
    with tab.at("/pools", expected=["400"]) as page:
        held = []
        intercept(page, "PauseQueue", lambda route: held.append(route))
        for name in "Pause the queue", "Set the brake", "Close":
            button(page, name).press("Enter")
        expect(page.locator("dialog")).to_have_count(0)
        refuse(page, held)
        expect(page.get_by_role("dialog", name="Pause the queue")).to_contain_text("Not now.")


def test_a_change_keeps_its_id_and_its_doubt_through_later_refusals(tab):
    failures = [(500, "INTERNAL"), (429, "RESOURCE_EXHAUSTED"), (403, "PERMISSION_DENIED")]
    ids = []

    def fail(route):
        code, name = failures[len(ids)]
        ids.append(route.request.post_data_json["requestId"])
        route.fulfill(status=code, json={"error": {"status": name, "reason": name}})

    with tab.at("/new", expected=["500", "429", "403"]) as page:
        intercept(page, "CreateSession", fail)
        page.get_by_label("Task", exact=True).fill("Rest")
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_contain_text("DENIED The request may have taken")
    assert ids == [ids[0]] * 3


def test_a_task_is_started_once_watched_approved_and_replayed(rig, tab):
    printed, spec = rig.invoice()
    with tab.at("/new", expected=[LOST]) as page:
        page.get_by_label("Task", exact=True).fill("Enter the invoice")
        page.get_by_label("Labels").fill("test=invoice")
        page.get_by_label("Cost limit").fill("0.75")
        page.get_by_text("More settings").click()
        page.get_by_label("Spec as JSON").fill("{")
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_contain_text("not well-formed")
        limits = {"max_cost_micros": 1, "max_steps": 20}
        page.get_by_label("Spec as JSON").fill(json.dumps(spec | {"limits": limits}))
        lose_first_answer(page, "CreateSession")
        button(page, "Start").evaluate("start => { start.click(); start.click(); }")

        expect(page.get_by_role("img", name="The live screen")).to_be_visible()
        approval = page.get_by_role("region", name="Approval needed")
        assert colour_under_mark(approval) == "#ffe119"
        (session,) = rig.sessions(labels={"test": "invoice"})
        assert session["spec"]["limits"]["maxCostMicros"] == "750000"
        assert session["spec"]["limits"]["maxSteps"] == 20
        assert printed.read_text() == ""
        button(approval, "Approve").click()
        expect(status(page)).to_have_text("Succeeded, model-verified")
        assert eventually(printed.read_text) == "Acme Tools|INV-2041||\n"

        step = page.get_by_role("region", name="Step")
        page.keyboard.press("Home")
        expect(heading(page)).to_contain_text("Created")
        page.keyboard.press("n")
        expect(heading(page)).to_have_text(re.compile("Press Escape Refused"))
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowLeft")
        expect(heading(page)).to_contain_text('Type "INV-2041" Done')
        expect(step).to_contain_text("its first field is the vendor's")
        before, after = (step.get_by_alt_text(f"The screen {side}") for side in ("before", "after"))
        assert before.get_attribute("src") != after.get_attribute("src")
        page.keyboard.press("a")
        expect(before).to_be_hidden()

        entry(page, "Click").last.click()
        link = page.get_by_role("link", name="Link to this step")
        expect(heading(page)).to_contain_text("Click")
        expect(page).to_have_url(f"/{link.get_attribute('href')}")
        page.set_viewport_size({"width": 420, "height": 800})
        page.reload()
        assert colour_under_mark(step) == "#ffe119"
        assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_persons_input_arrives_in_order_once_and_masked(rig, tab):
    app = LoggedApp(rig.shared)
    name = rig.create(
        mode="MODE_DIRECT", desktop={"applications": [{"command": app.command.split()}]}
    )
    rig.call("Planner/Act", name=name, actions=[{"screenshot": {}}], omitImage=True)
    with tab.at(f"/{name}", expected=[LOST, "400"]) as page:
        button(page, "Take the controls").click()
        box = page.locator(".screen[data-state=loaded] .surface").bounding_box()

        def at(x, y):
            scale = box["width"] / SCREEN[0]
            return box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale

        held = []
        intercept(page, "SendInput", lambda route: held.append(route), times=1)
        page.keyboard.press("Escape")
        button(page, "Hand back").click()
        refuse(page, held)
        expect(page.get_by_role("alert")).to_contain_text(["Not now", "still have the controls"])

        lose_first_answer(page, "SendInput")
        page.mouse.click(*at(1200, 300), button="right")
        page.keyboard.type("marmot é")
        page.keyboard.press("Control+a")
        page.evaluate("navigator.clipboard.writeText('pasted')")
        page.keyboard.press("Control+v")
        page.keyboard.press("Enter")
        page.mouse.move(*at(100, 200))
        page.mouse.down()
        page.mouse.move(*at(700, 800), steps=4)
        page.mouse.up()
        page.mouse.wheel(0, 200)
        page.mouse.click(*at(50, 60))
        page.get_by_label("Note for the model").fill("Over to you")
        button(page, "Hand back").click()
        expect(entry(page, "Over to you")).to_be_visible()
        expect(entry(page, "masked").first).to_be_visible()
        expect(page.locator("body")).not_to_contain_text("marmot")

    eventually(lambda: app.inputs("button-down 1 50 60"), "the last click")
    assert app.typed() == "marmot épasted\n"
    assert len(app.inputs("key-down a ctrl")) == 1
    lines = [line.split() for line in app.log.read_text().splitlines()]
    presses = [[int(n) for n in line[1:4]] for line in lines if line[0] == "button-down"]
    assert presses == [[3, 1200, 300], [1, 100, 200], [5, 700, 800], [5, 700, 800], [1, 50, 60]]
    kinds = [line[0] for line in lines]
    assert kinds.index("button-up") < kinds.index("key-down")


def test_streamed_words_stay_text_and_a_hidden_tab_holds_no_stream(rig, tab):
    rig.call("Planner/PauseQueue", selector={"labels": {"note": MARKUP}}, reason=MARKUP)
    name = rig.create(f"Think aloud {MARKUP}", labels={"note": MARKUP})
    with tab.at("/sessions") as page:
        streams = set()
        page.on("request", lambda request: "/Watch" in request.url and streams.add(request))
        page.on("requestfailed", lambda request: streams.discard(request))
        page.on("requestfinished", lambda request: streams.discard(request))

        def await_streams(count):
            until(page, lambda: len(streams) == count, f"{count} streams")

        def set_hidden(hidden):
            page.evaluate(
                """value => {
                  Object.defineProperty(document, "hidden", {value, configurable: true});
                  document.dispatchEvent(new Event("visibilitychange"));
                }""",
                hidden,
            )

        expect(page.get_by_role("link", name=f"note={MARKUP}")).to_be_visible()
        page.get_by_role("link", name=f"Think aloud {MARKUP}").click()
        expect(page.get_by_text("Waiting for a desktop")).to_be_visible()
        await_streams(2)
        set_hidden(True)
        await_streams(0)
        set_hidden(False)
        await_streams(2)

        with page.context.new_page() as pools:
            pools.goto("/#/pools")
            button(pools.get_by_role("row").filter(has_text=MARKUP), "Resume").click()
            expect(pools.get_by_role("link", name=name)).to_be_visible()
        # The model stalls before its reply is complete.
        live = page.get_by_role("region", name="Live view")
        expect(live).to_contain_text(f"{MARKUP} is only a thought.")
        expect(live).to_contain_text("<b>Bold</b> it is not.")
        assert page.locator("img[src=x]").count() == 0
        # A new stream tells the reply from its start.
        set_hidden(True)
        with page.expect_response("**/WatchSession"):
            set_hidden(False)
        page.evaluate(
            "new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
        )
        expect(live.locator(".prose")).to_have_text(
            [f"{MARKUP} is only a thought.", "<b>Bold</b> it is not."]
        )

        page.get_by_role("link", name="Inbox").click()
        await_streams(0)
        page.go_back()
        button(page, "Message").click()
        page.get_by_role("textbox", name="Message").fill("Hurry up")
        button(page, "Send").click()
        expect(entry(page, "Hurry up")).to_be_visible()
        entry(page, "<b>Bold</b>").first.click()
        expect(page.get_by_role("region", name="Step")).to_contain_text(f"{MARKUP} is only")


def test_the_inbox_answers_waits_and_doubt_is_no_success(rig, tab):
    asks = rig.create("Ask", waits={"allowQuestions": True, "keepOpen": True}, desktop=QUICK)
    posts = rig.create(goals=[{"task": "Post", "commits": True}], desktop=QUICK)
    with tab.at("/inbox") as page:
        question = page.get_by_role("region", name="Question")
        expect(question).to_contain_text("Which cost centre")
        question.get_by_label("Answer").fill("Centre 12")
        expect(page.get_by_role("region", name="Commit in doubt")).to_contain_text("No voucher")
        button(question, "Send the answer").click()
        button(page.get_by_role("region", name="Ready for more"), "End the session").click()
        assert rig.ended(asks)["result"]["message"] == "Noted."

        held = rig.create("Give up", desktop=QUICK | {"holdAfterFailure": "600s"})
        button(page, "Release the desktop").click()
        assert rig.ended(held)["state"] == "SESSION_STATE_FAILED"

    with tab.at(f"/{posts}", key=rig.new_key("reader", "read")) as readers:
        expect(readers.get_by_text("needs a key with the role approve")).to_be_visible()
        for name in ("It took effect", "Take the controls", "Cancel", "Message"):
            expect(button(readers, name)).to_have_count(0)
        expect(readers.get_by_role("link", name="New task")).to_have_count(0)

    with tab.at(f"/{posts}") as page:
        button(page, "Cancel").click()
        button(page, "Cancel the session").click()
        expect(status(page).locator(".warn")).to_have_text("In doubt")


def test_a_long_direct_session_shows_every_outcome_in_a_few_rows(rig, tab):
    name = rig.create(mode="MODE_DIRECT", tools={"enabled": ["TOOL_COMPUTER", "TOOL_SHELL"]})
    off_screen = {"click": {"target": {"point": {"x": 9999}}}}
    for actions in [[{"cursorPosition": {}}] * 64] * 32 + [
        [{"shell": {"command": "echo $((6 * 7))"}}, off_screen, {"typeText": {"text": "late"}}]
    ]:
        rig.call("Planner/Act", name=name, actions=actions, omitImage=True)
    rig.call("Planner/Act", name=name, done={"summary": "Trust me"})
    with tab.at(f"/{name}") as page:
        expect(status(page).locator(".warn")).to_have_text("Unverified")
        expect(entry(page, "9999")).to_contain_text("Refused")
        expect(entry(page, "late")).to_contain_text("Skipped")
        entry(page, "Shell").click()
        expect(page.locator(".terminal")).to_have_text("$ echo $((6 * 7))\n42\n")
        strip = page.get_by_role("slider", name="Filmstrip")
        assert int(strip.get_attribute("aria-valuemax")) > 2048
        strip.click()
        expect(strip).to_have_attribute("aria-valuenow", re.compile(r"^10\d\d$"))
        expect(page.get_by_role("option", selected=True)).to_be_in_viewport()
        assert page.get_by_role("option").count() < 50


def test_a_predicted_click_is_drawn_in_the_callers_pixels(rig, tab):
    screen, file = Image.new("RGB", (3000, 1200)), io.BytesIO()
    for x, colour in ((400, "#e6194b"), (2000, "#3cb44b")):
        ImageDraw.Draw(screen).rectangle((x, 800, x + 60, 860), colour)
    # Where the script's offset leads, once the picture is scaled to the model's 1,280 pixels.
    ImageDraw.Draw(screen).rectangle((680, 800, 740, 860), "#0000ff")
    screen.save(file, "PNG")
    name = rig.create(mode="MODE_PREDICT")
    screenshot = base64.b64encode(file.getvalue()).decode()
    rig.call("Planner/Predict", name=name, instruction="The invoice", screenshot=screenshot)
    rig.call("Planner/Predict", name=name, screenshot=screenshot, failure={"index": 3})
    with tab.at(f"/{name}") as page:
        expect(page.get_by_role("img", name="The live screen")).to_be_visible()
        expect(button(page, "Take the controls")).to_have_count(0)
        expect(entry(page, "INV-2041")).to_contain_text("Failed")
        entry(page, "Click").first.click()
        assert colour_under_mark(page.get_by_role("region", name="Step")) == "#0000ff"
        # The caller got this key, and never said what came of it.
        rig.call("Planner/CancelSession", name=name)
        expect(entry(page, "Escape")).to_contain_text("In doubt")


def test_a_browser_task_is_replayed_on_its_pages(tab):
    with web_site() as site, tab.at("/new") as page:
        page.get_by_label("Task", exact=True).fill("Refund the order")
        page.get_by_label("Browser", exact=True).check()
        page.get_by_label("Base URL").fill(site.origin)
        page.get_by_label("Entry page").fill("/orders")
        button(page, "Start").click()
        expect(status(page)).to_contain_text("Succeeded")
        assert site.refunds() == ["square"]
        expect(entry(page, "Fill")).to_contain_text('with "9"')
        entry(page, "Click").click()
        step = page.get_by_role("region", name="Step")
        assert colour_under_mark(step) == "#00cc00"
        expect(step).to_contain_text(f"{site.origin}/orders")
