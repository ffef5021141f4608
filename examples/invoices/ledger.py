"""A small accounting application to practise on. It keeps its books in memory, on loopback.

Like many real ones, it books an invoice as often as it is posted.
"""

import argparse
import hmac
import html
import re
import secrets
from dataclasses import dataclass, field
from http import HTTPStatus, cookies
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

USER = "clerk"
VENDORS = ["Acme Tools", "Müller & Søn A/S", "Northwind, Inc.", "Paper Mill"]
LARGEST_FORM = 4096

PAGE = """<!doctype html><title>{title} - Ledger</title>
<style>
  body {{ font: 20px sans-serif; margin: 40px auto; max-width: 760px }}
  label {{ display: block; margin: 16px 0 }}
  input {{ display: block; font: inherit; width: 400px }}
  button {{ font: inherit; padding: 6px 24px }}
  #error {{ color: #b00020 }}
</style>
<h1>{title}</h1>
{body}
"""
SIGN_IN = """<form method="post" action="/sign-in">
  <label>User <input name="user"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button>
</form>"""
NEW_INVOICE = """<form method="post" action="/review">
  <label>Number <input name="number"></label>
  <label>Vendor <input name="vendor"></label>
  <label>Amount in EUR <input name="amount"></label>
  <button>Review</button>
</form>"""
REVIEW = """<p id="draft">{draft}</p>
<form method="post" action="/post"><button>Post</button></form>"""


@dataclass
class Ledger:
    password: str
    # The invoice that is booked without a confirmation.
    stumble: str
    # By the cookie of a signed-in browser: the number and the words of its invoice under review.
    drafts: dict[str, tuple[str, str] | None] = field(default_factory=dict)
    books: list[str] = field(default_factory=list)


def error(words: str) -> str:
    return f'<p id="error">Error: {html.escape(words)}</p>'


class Handler(BaseHTTPRequestHandler):
    ledger: Ledger
    timeout = 30

    def do_GET(self) -> None:
        if self.path == "/books":
            self.answer("".join(f"{entry}\n" for entry in self.ledger.books), "text/plain")
        elif self.visitor() in self.ledger.drafts:
            self.show("New invoice", NEW_INVOICE)
        else:
            self.show("Sign in", SIGN_IN)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST_FORM:
            self.send_error(HTTPStatus.BAD_REQUEST, f"A form has at most {LARGEST_FORM} bytes")
            return
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))
        if self.path == "/sign-in":
            self.sign_in(form.get("user", ""), form.get("password", ""))
        elif self.visitor() not in self.ledger.drafts:
            self.show("Sign in", SIGN_IN)
        elif self.path == "/review":
            self.review(form.get("number", ""), form.get("vendor", ""), form.get("amount", ""))
        else:
            self.post()

    def sign_in(self, user: str, password: str) -> None:
        if user != USER or not hmac.compare_digest(
            password.encode(), self.ledger.password.encode()
        ):
            self.show("Sign in", error("The user or the password is wrong.") + SIGN_IN)
            return
        visitor = secrets.token_hex(16)
        self.ledger.drafts[visitor] = None
        self.show("New invoice", NEW_INVOICE, f"visitor={visitor}; HttpOnly; SameSite=Strict")

    def review(self, number: str, vendor: str, amount: str) -> None:
        if vendor not in VENDORS:
            self.show("New invoice", error(f"There is no vendor {vendor}.") + NEW_INVOICE)
        elif not number or not re.fullmatch(r"\d+(\.\d\d?)?", amount):
            self.show(
                "New invoice", error("Give a number, and an amount like 17.50.") + NEW_INVOICE
            )
        else:
            draft = f"{number} from {vendor} over {amount} EUR"
            self.ledger.drafts[self.visitor()] = (number, draft)
            self.show("Review", REVIEW.format(draft=html.escape(draft)))

    def post(self) -> None:
        under_review = self.ledger.drafts[self.visitor()]
        if under_review is None:
            self.show("New invoice", NEW_INVOICE)
            return
        number, draft = under_review
        self.ledger.books.append(draft)
        if number == self.ledger.stumble:
            self.show("Timeout", error("The accounting service did not answer in time."))
        else:
            self.show("Booked", f'<p id="booked">{html.escape(draft)}</p>')

    def visitor(self) -> str:
        cookie = cookies.SimpleCookie(self.headers.get("Cookie", "")).get("visitor")
        return cookie.value if cookie else ""

    def show(self, title: str, body: str, cookie: str = "") -> None:
        self.answer(PAGE.format(title=title, body=body), "text/html", cookie)

    def answer(self, text: str, media_type: str, cookie: str = "") -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        """Keeps quiet, since it shares its terminal."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--password-file", type=Path, required=True)
    parser.add_argument(
        "--stumble", default="", metavar="NUMBER", help="book this invoice, and show an error"
    )
    flags = parser.parse_args()
    Handler.ledger = Ledger(flags.password_file.read_text().strip(), flags.stumble)
    ThreadingHTTPServer(("127.0.0.1", flags.port), Handler).serve_forever()


if __name__ == "__main__":
    main()
