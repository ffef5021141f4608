"""Finds the console's parts as a person would."""

import io

from PIL import Image

from product import PATIENCE, eventually

MARKUP = "<img src=x onerror=alert(1)>"
LOST = "net::ERR_FAILED"
QUICK = {"settle": {"firstChange": "0.03s", "quiet": "0.01s"}}
# In one look, since the layout may shift between two.
MARKED_PLACE = """screen => {
  const image = screen.querySelector("img");
  const [spot, box] = [screen.querySelector(".spot"), image].map((e) => e.getBoundingClientRect());
  const x = (spot.x + spot.width / 2 - box.x) / box.width;
  return [image.src, x, (spot.y + spot.height / 2 - box.y) / box.height];
}"""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def entry(page, text):
    return page.get_by_role("option").filter(has_text=text)


def status(page):
    return page.locator(".session-header").get_by_role("status")


def heading(page):
    return page.get_by_role("region", name="Step").get_by_role("heading", level=2)


def intercept(page, method, handle, times=None):
    """Returns once the page heeds the route. Straight after `route`, a call can slip past it."""
    page.route(f"**/{method}", handle, times=times)
    page.route("**/*?probe", lambda route: route.fulfill(body="intercepted"))
    probe = "fetch('/console/logo.svg?probe', {cache: 'no-store'}).then((answer) => answer.text())"
    eventually(lambda: page.evaluate(probe) == "intercepted", "the route to take effect")


def lose_first_answer(page, method):
    """The first call takes effect, and its answer never arrives."""

    def lose(route):
        route.fetch(timeout=PATIENCE * 1000)
        route.abort()

    intercept(page, method, lose, times=1)


def colour_under_mark(scope):
    """The colour of the picture where the click is drawn on it, as the person sees them."""
    screen = scope.locator(".screen[data-state=loaded]:has(.spot)")
    url, across, down = screen.filter(visible=True).evaluate(MARKED_PLACE)
    picture = Image.open(io.BytesIO(scope.page.request.get(url).body()))
    x, y = across * picture.width, down * picture.height
    around = picture.convert("RGB").crop((x - 8, y - 8, x + 8, y + 8))
    return "#{:02x}{:02x}{:02x}".format(*max(around.getcolors(1000))[1])
