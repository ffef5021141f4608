"""Finds the console's parts as a person would."""

import io

from PIL import Image

MARKUP = "<img src=x onerror=alert(1)>"
LOST = "net::ERR_FAILED"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def entry(page, text):
    return page.get_by_role("option").filter(has_text=text)


def status(page):
    return page.locator(".session-header").get_by_role("status")


def heading(page):
    return page.get_by_role("region", name="Step").get_by_role("heading", level=2)


def lose_first_answer(page, method):
    """The first call takes effect, and its answer never arrives."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(f"**/{method}", lose, times=1)


def colour_under_mark(scope):
    """The colour of the picture where the click is drawn on it, as the person sees them."""
    screen = scope.locator(".screen[data-state=loaded]:has(.spot)")
    spot, image = screen.locator(".spot").bounding_box(), screen.locator("img")
    box = image.bounding_box()
    picture = Image.open(io.BytesIO(scope.page.request.get(image.get_attribute("src")).body()))
    x = (spot["x"] + spot["width"] / 2 - box["x"]) / box["width"] * picture.width
    y = (spot["y"] + spot["height"] / 2 - box["y"]) / box["height"] * picture.height
    around = picture.convert("RGB").crop((x - 8, y - 8, x + 8, y + 8))
    return "#{:02x}{:02x}{:02x}".format(*max(around.getcolors(1000))[1])
