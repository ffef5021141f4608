"""What `verify` accepts, and what it names."""

import base64
import concurrent.futures
import json
import random
import re
import subprocess
import tarfile

import pytest

from steadyhand.v1.event_pb2 import Event

from .forgeries import FORGERIES, Forger
from .helpers import (
    MANIFEST_PURPOSE,
    Key,
    event_member,
    openssl,
    pack,
)


def test_an_archive_verifies_offline_and_after_repacking(office, archive, members, tmp_path):
    assert archive.stat().st_mode & 0o777 == 0o600
    summary = office.verify(archive)
    session = json.loads(members["session.json"])["name"]
    for words in session, office.name, "clerk", "succeeded (model-verified)", "2 ledger entries":
        assert words in summary
    (tmp_path / "all").mkdir()
    script = f"tar -xf {archive} && sha256sum -c events.sha256 && tar -czf ../again.tgz ."
    subprocess.run(script, shell=True, cwd=tmp_path / "all", check=True, capture_output=True)
    assert office.verify(tmp_path / "again.tgz").splitlines()[1:] == summary.splitlines()[1:]
    (tmp_path / "reversed.tar").write_bytes(pack(dict(reversed(members.items()))))
    office.verify(tmp_path / "reversed.tar")

    (tmp_path / "signed").write_bytes(MANIFEST_PURPOSE + members["manifest.json"])
    files = ["-in", tmp_path / "signed", "-sigfile", tmp_path / "all/manifest.sig"]
    openssl("pkeyutl", "-verify", "-rawin", "-pubin", "-inkey", office.public_keys, *files)


def test_the_chain_covers_what_an_auditor_asks_about(members):
    events = [Event.FromString(members[n]) for n in sorted(members) if n.startswith("events/")]

    def first(kind):
        return next(event for event in events if event.HasField(kind))

    assert first("session_created").actor == "clerk"
    assert first("session_created").session_created.spec.policy.blocked_keys == ["escape"]
    assert "escape" in first("batch_refused").batch_refused.message.lower()
    assert first("wait_ended").actor == "manager"
    assert first("wait_ended").wait_ended.wait_id in {e.batch_started.approval for e in events}
    assert first("goal_judged").goal_judged.reached
    assert events[-1].HasField("session_ended")
    assert b"left_click" in members["blobs/" + first("model_replied").model_replied.raw.sha256]
    frames = {r.frame.image.sha256 for e in events for r in e.batch_finished.results} - {""}
    assert len(frames) > 2
    for digest in frames:
        assert members["report.html"].count(base64.b64encode(members["blobs/" + digest])) == 1


@pytest.mark.parametrize("forge", FORGERIES)
def test_a_forgery_is_named(office, members, other, tmp_path, forge):
    forger = Forger(members, other, Key(tmp_path / "forger.pem"))
    wanted = forge(forger)
    assert office.problems(pack(forger.members))[0].startswith(wanted)


def test_a_flipped_bit_or_a_removal_is_caught_in_every_member(office, members):
    chance = random.Random(9)
    cases = []
    for name, data in members.items():
        event = re.fullmatch(r"events/0*(\d+)\.pb", name)
        flipped = bytearray(data)
        flipped[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        subject = f"event {event[1]} was" if event else name.removesuffix(".sig")
        cases.append((members | {name: flipped}, f"{subject} changed" if event else subject))
        if not name.startswith(("events/", "blobs/")):
            cases.append(({n: d for n, d in members.items() if n != name}, name))
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda case: office.problems(pack(case[0])), cases)
        for (_, wanted), problems in zip(cases, found, strict=True):
            assert wanted in (problems[0] if wanted.startswith("event ") else "\n".join(problems))


def test_odd_members_and_cut_files_are_refused(office, archive, members):
    def odd(name, kind=tarfile.REGTYPE):
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, "" if kind == tarfile.REGTYPE else "session.json"
        return office.problems(pack(members, [member]))[0]

    assert "twice" in odd("./" + event_member(3))
    assert "link" in odd("notes", tarfile.SYMTYPE)
    assert "link" in odd("notes", tarfile.LNKTYPE)
    assert "no such folder" in odd("notes", tarfile.DIRTYPE)
    whole = archive.read_bytes()
    assert "twice" in office.problems(whole + pack({"report.html": b"behind the end"}))[0]
    for size in 0, 100, len(whole) // 2 + 1, len(whole) - 1500:
        assert "cut off" in office.problems(whole[:size])[0]


def test_bad_usage_is_not_a_verdict(office, archive, tmp_path):
    key = Key(tmp_path / "stranger.pem")
    assert "not among the public keys" in office.verify(archive, key.public, status=1)
    for bad in key.private, tmp_path / "absent", archive:
        office.verify(archive, bad, status=2)
    office.verify(tmp_path / "absent", status=2)
    office.stack.cli("verify", archive, status=2)
    office.stack.cli("ledger", "--check", status=2)
    office.check("--expect=12", status=2)
