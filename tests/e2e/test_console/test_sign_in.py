"""Signing in with a key or a link."""

from playwright.sync_api import expect

from .helpers import button


def test_a_key_signs_in_and_a_link_does_so_once(rig, tab):
    with tab.at("/pools", key=None, expected=["401"]) as page:
        page.get_by_label("API key").fill("wrong")
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text("key")
        page.get_by_label("API key").fill(rig.key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Pools")).to_be_visible()
        assert page.evaluate("[document.cookie, localStorage.length]") == ["", 0]
        button(page, "Sign out").click()
        expect(page.get_by_label("API key")).to_be_visible()

        link = f"/#/inbox?ticket={rig.stack.post('/auth/tickets', {})['ticket']}"
        page.goto(link)
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        assert "ticket" not in page.url
        page.context.clear_cookies()
        page.goto(link)
        expect(page.get_by_text("This link has been used")).to_be_visible()


def test_a_link_opens_its_page_and_replaces_nobody(rig, tab):
    link = f"/pools?ticket={rig.stack.post('/auth/tickets', {})['ticket']}"
    with tab.at(link, key=rig.new_key("resident", "read")) as page:
        expect(page.get_by_role("heading", name="Pools")).to_be_visible()
        assert page.request.get("/v1/Planner/GetCaller").json()["owner"] == "resident"
