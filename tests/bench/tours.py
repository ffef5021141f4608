"""Ordinary work in applications and pages on which the rules for settling were not tuned.

Keep it so: a tour that a rule was changed for belongs with the tests, and a new one here.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tour:
    name: str
    # `{pages}` stands for the address of pages/.
    command: list[str]
    # Each is `#id` for a click on a page's element, `x,y` for one within the window in front,
    # `'text'` for typing, or else a key or a chord.
    steps: str


# One list for each desktop.
TOURS = [
    [
        Tour(
            "Back-office pages",
            ["browser", "{pages}orders.html"],
            "#amount #tick2 #all #next #order3 #close #refresh #archive #cancel #archive Escape "
            "#archive #confirm #help #search l #supplier #save #name 'Harbour' s Tab #country "
            "Down Return #date 3 #monthly #abroad #iban 'BE71' BackSpace #save #next #orders",
        ),
    ],
    [
        Tour(
            "Gnumeric",
            ["gnumeric"],
            "120,260 '1250' Return '730' Return Up Right 300,320 '=sum(b1:b9)' Return Up ctrl+b "
            "ctrl+z Page_Down ctrl+Home 20,35 Down Escape ctrl+1 Escape",
        ),
        Tour(
            "PCManFM",
            ["pcmanfm", "/usr/share"],
            "ctrl+4 300,200 Down Return alt+Left 20,35 Right Escape ctrl+1 ctrl+t ctrl+w alt+Up",
        ),
    ],
    [
        Tour(
            "FeatherPad",
            ["featherpad"],
            "'Minutes' Return a BackSpace ctrl+a 300,300 20,35 Right Escape ctrl+f m ctrl+n "
            "ctrl+o Escape",
        ),
        Tour("Galculator", ["galculator"], "7 asterisk 6 Return 40,200 100,200 20,35 Escape"),
        Tour(
            "Chromium's own pages",
            ["browser", "about:blank"],
            "ctrl+l 'chrome://settings' Return 120,250 120,290 "
            "ctrl+h ctrl+j ctrl+w ctrl+w ctrl+f e Escape alt+f Escape",
        ),
    ],
]
