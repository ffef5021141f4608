"""Ways to tamper with an archive's members. Each returns how the first problem must start."""

import hashlib
import json
from collections.abc import Callable

from steadyhand.v1.event_pb2 import Event
from steadyhand.v1.ledger_pb2 import LedgerEntry

from .helpers import LEDGER_PURPOSE, MANIFEST_PURPOSE, Key, Members, event_member, openssl


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Forger:
    def __init__(self, members: Members, other: Members, key: Key) -> None:
        """`other` is the archive of another session, and `key` the forger's own."""
        self.members, self.other, self.key = dict(members), other, key
        self.count = sum(name.startswith("events/") for name in members)

    def events(self) -> list[bytes]:
        return [self.members[name] for name in sorted(self.members) if name.startswith("events/")]

    def replace(self, folder: str, members: Members) -> None:
        self.members = {n: data for n, data in self.members.items() if not n.startswith(folder)}
        self.members |= {n: data for n, data in members.items() if n.startswith(folder)}

    def renumber(self, events: list[bytes]) -> None:
        self.replace("events/", {event_member(n): data for n, data in enumerate(events, 1)})

    def change(self, sequence: int) -> None:
        event = Event.FromString(self.members[event_member(sequence)])
        event.actor = "somebody else"
        self.members[event_member(sequence)] = event.SerializeToString()

    def rebuild(self) -> None:
        """Gives each event the number and the link that fit its place."""
        rebuilt: list[bytes] = []
        for sequence, event in enumerate(map(Event.FromString, self.events()), 1):
            event.sequence, event.previous_hash = sequence, sha256(rebuilt[-1]) if rebuilt else ""
            stored = self.members.get(event_member(sequence), b"")
            rebuilt.append(
                stored if Event.FromString(stored) == event else event.SerializeToString()
            )
        self.renumber(rebuilt)

    def key_id(self) -> str:
        der = openssl("pkey", "-in", self.key.private, "-pubout", "-outform", "DER")
        return sha256(der[-32:])[:32]

    def sign_manifest(self) -> None:
        manifest = json.loads(self.members["manifest.json"])
        manifest["files"] = {name: sha256(self.members[name]) for name in manifest["files"]}
        text = json.dumps(manifest | {"keyId": self.key_id()}).encode()
        self.members["manifest.json"] = text
        self.members["manifest.sig"] = self.key.sign(MANIFEST_PURPOSE + text)

    def forge_seal(self, key_id: str = "") -> None:
        self.change(5)
        self.rebuild()
        entry = LedgerEntry.FromString(self.members["ledger/000001.pb"])
        entry.session_sealed.last_hash = sha256(self.events()[-1])
        entry.key_id = key_id or entry.key_id
        body = self.members["ledger/000001.pb"] = entry.SerializeToString()
        self.members["ledger/000001.sig"] = self.key.sign(LEDGER_PURPOSE + body)

    def first_blob(self) -> str:
        return min(name for name in self.members if name.startswith("blobs/"))


FORGERIES: list[Callable[[Forger], str]] = []


def forgery(forge: Callable[[Forger], str]) -> Callable[[Forger], str]:
    FORGERIES.append(forge)
    return forge


@forgery
def change_who_asked(f: Forger) -> str:
    f.change(1)
    return "event 1 was changed"


@forgery
def change_the_outcome(f: Forger) -> str:
    f.change(f.count)
    return f"event {f.count} was changed"


@forgery
def change_several(f: Forger) -> str:
    for sequence in 4, 5, 9:
        f.change(sequence)
    return "event 4 was changed"


@forgery
def change_several_and_drop_the_digests(f: Forger) -> str:
    del f.members["events.sha256"]
    return change_several(f)


@forgery
def remove(f: Forger) -> str:
    del f.members[event_member(6)], f.members[event_member(7)]
    return "event 6 was removed"


@forgery
def remove_and_close_the_gap(f: Forger) -> str:
    f.renumber(f.events()[:5] + f.events()[6:])
    return "event 6 was removed"


@forgery
def remove_and_drop_the_digests(f: Forger) -> str:
    del f.members["events.sha256"]
    return remove_and_close_the_gap(f)


@forgery
def swap(f: Forger) -> str:
    events = f.events()
    events[3], events[7] = events[7], events[3]
    f.renumber(events)
    return "event 4 was moved to events/000008.pb"


@forgery
def overwrite_with_the_next(f: Forger) -> str:
    f.members[event_member(4)] = f.members[event_member(5)]
    return "event 4 was changed"


@forgery
def truncate(f: Forger) -> str:
    f.renumber(f.events()[:-3])
    return f"event {f.count - 2} was removed"


@forgery
def insert(f: Forger) -> str:
    events = f.events()
    events.insert(4, Event(sequence=5, previous_hash=sha256(events[3])).SerializeToString())
    f.renumber(events)
    return "event 5 was moved to events/000006.pb"


@forgery
def append(f: Forger) -> str:
    extra = Event(sequence=f.count + 1, previous_hash=sha256(f.events()[-1]))
    f.renumber([*f.events(), extra.SerializeToString()])
    return f"event {f.count + 1} was added"


@forgery
def rebuild_the_chain(f: Forger) -> str:
    f.change(5)
    f.rebuild()
    return "event 5 was changed"


@forgery
def rebuild_the_chain_and_its_digests(f: Forger) -> str:
    rebuild_the_chain(f)
    lines = (f"{sha256(data)}  {event_member(n)}\n" for n, data in enumerate(f.events(), 1))
    f.members["events.sha256"] = "".join(lines).encode()
    return f"event {f.count} was changed. The seal no longer covers anything before"


@forgery
def sign_with_another_key(f: Forger) -> str:
    f.forge_seal(f.key_id())
    f.sign_manifest()
    return f'ledger/000001.pb: it names the key "{f.key_id()}", which is not among'


@forgery
def sign_in_the_name_of_the_right_key(f: Forger) -> str:
    f.forge_seal()
    return "ledger/000001.pb: its signature is not that of the key"


@forgery
def sign_a_changed_report(f: Forger) -> str:
    f.members["report.html"] += b"<p>All was well."
    f.sign_manifest()
    return "manifest.json: it names the key"


@forgery
def change_a_blob(f: Forger) -> str:
    f.members[f.first_blob()] += b"\0"
    return f"{f.first_blob()}, which event"


@forgery
def remove_a_picture(f: Forger) -> str:
    name = next(name for name, data in f.members.items() if data.startswith(b"\x89PNG"))
    del f.members[name]
    first = next(n for n, data in enumerate(f.events(), 1) if name[6:].encode() in data)
    return f"{name}, which event {first} names, was removed"


@forgery
def add_a_blob(f: Forger) -> str:
    f.members[f"blobs/{sha256(b'more')}"] = b"more"
    return f'"blobs/{sha256(b"more")}" was added'


@forgery
def add_a_file(f: Forger) -> str:
    f.members["../events/1.pb"] = b""
    return '"../events/1.pb" was added'


@forgery
def take_another_sessions_events(f: Forger) -> str:
    f.replace("events/", f.other)
    return "event 1 was changed"


@forgery
def take_another_sessions_report(f: Forger) -> str:
    f.members["report.html"] = f.other["report.html"]
    return "report.html was changed"


@forgery
def take_another_sessions_whole_log(f: Forger) -> str:
    for folder in "events/", "blobs/", "ledger/":
        f.replace(folder, f.other)
    return "ledger entry"


@forgery
def remove_the_ledger(f: Forger) -> str:
    f.replace("ledger/", {})
    return "the session's seal is missing"
