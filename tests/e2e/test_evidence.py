"""Export, verification and the ledger, on a real session with a refusal and an approval."""

import base64
import concurrent.futures
import json
import random
import re
import signal
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

import console_rig
import product
from evidence_forgeries import FORGERIES, Forger, sha256
from evidence_rig import MANIFEST_PURPOSE, Key, Tenant, event_member, openssl, pack, unpack
from steadyhand.v1.event_pb2 import Event

HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\u2028\x1b[2J"
SCREENSHOT = {"screenshot": {}}


@pytest.fixture(scope="module")
def rig():
    with console_rig.start() as started:
        yield started


@pytest.fixture
def tenant(rig):
    return Tenant(rig)


@pytest.fixture(scope="module")
def office(rig):
    return Tenant(rig)


@pytest.fixture(scope="module")
def archive(office):
    name = office.create(f"Enter the invoice {HOSTILE}", **office.invoice()[1])
    (wait,) = office.waiting(name)["waits"]
    env = office.stack.env | {"STEADYHAND_API_KEY": office.new_key("manager", "read", "approve")}
    manager = console_rig.Rig(product.Product(office.stack.folder, env), None, None)
    response = {"decision": "DECISION_YES", "text": HOSTILE}
    manager.call("Planner/Respond", name=name, waitId=wait["id"], response=response)
    assert office.ended(name)["state"] == "SESSION_STATE_SUCCEEDED"
    return office.export(name)


@pytest.fixture(scope="module")
def members(archive):
    return unpack(archive)


@pytest.fixture(scope="module")
def other(office):
    return unpack(office.export(office.acted(SCREENSHOT, note="Another")))


def open_report(rig, members, visit):
    """Fails if the page logs an error, opens a dialog or asks for anything."""
    file = rig.new_file(".html")
    file.write_bytes(members["report.html"])
    with rig.browser.new_context() as context:
        page, stray = context.new_page(), []
        page.on("console", lambda line: stray.append(line.text))
        page.on("pageerror", stray.append)
        page.on("dialog", lambda dialog: (stray.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith("data:") or stray.append(sent.url))
        page.goto(file.as_uri())
        visit(page)
        assert stray == [file.as_uri()]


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
    assert "by clerk, resolved as not committed" in summary
    assert "\x1b" not in summary + tenant.stack.cli("ledger").stdout

    def visit(page):
        assert "not committed, by clerk" in page.locator("#summary").text_content()
        assert HOSTILE in page.locator("#summary").text_content()

    open_report(tenant, unpack(archive), visit)


def test_more_blobs_than_one_pass_holds_are_exported_once_each(tenant):
    name = tenant.cancelled()
    digests = [sha256(str(number).encode()) for number in range(2100)]
    results = [{"file": {"sha256": digest}} for digest in digests * 2]
    body = Event(batch_finished={"results": results}).SerializeToString().hex()
    script = f"""UPDATE events SET body = '\\x{body}' WHERE session_id = :id AND sequence = 2;
        INSERT INTO blobs (tenant, sha256, size_bytes, media_type, data)
        SELECT :tenant, encode(sha256(data), 'hex'), length(data), '', data
        FROM generate_series(0, 2099) AS number, convert_to(number::text, 'UTF8') AS data"""
    tenant.sql(script, name)
    with tarfile.open(tenant.export(name)) as tar:
        found = [member for member in tar.getnames() if member.startswith("blobs/")]
    assert found == sorted(f"blobs/{digest}" for digest in digests)


def test_only_an_ended_session_is_exported_and_only_to_an_auditor(tenant, office, tmp_path):
    name = tenant.create(mode="MODE_DIRECT")
    export = ["export", name, "--output", tmp_path / "x.tar"]
    assert "has not ended" in tenant.stack.cli(*export, status=2).stderr
    tenant.call("Planner/CancelSession", name=name)
    tenant.ended(name)
    assert "no session" in office.stack.cli(*export, status=2).stderr
    env = tenant.stack.env | {"STEADYHAND_API_KEY": tenant.new_key("reader", "read")}
    assert "audit" in product.Product(tmp_path, env).cli(*export, status=2).stderr
    assert "not a plain file" in tenant.stack.cli(*export[:3], tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
    assert "exported" not in tenant.stack.cli("ledger").stdout
    tenant.export(name)
    lines = tenant.stack.cli("ledger", name, "--json").stdout.splitlines()
    sealed, exported = (json.loads(line)["entry"] for line in lines)
    assert "sessionSealed" in sealed
    assert (exported["actor"], exported["sessionExported"]) == ("clerk", {})


def test_a_record_rewritten_in_the_database_exports_and_fails(tenant, tmp_path):
    name = tenant.acted(SCREENSHOT)
    original = unpack(tenant.export(name))

    def first_problem():
        return tenant.problems(tenant.export(name).read_bytes())[0]

    def store(forger):
        rows = [f"({n}, '\\x{data.hex()}'::bytea)" for n, data in enumerate(forger.events(), 1)]
        update = f"""UPDATE events SET body = new, hash = sha256(new)
            FROM (VALUES {", ".join(rows)}) AS forged (n, new)
            WHERE session_id = :id AND sequence = n"""
        tenant.sql(update, name)

    forger = Forger(original, {}, Key(tmp_path / "forger.pem"))
    tenant.sql("UPDATE blobs SET data = data || 'x' WHERE tenant = :tenant")
    assert first_problem().endswith("names, was changed")
    forger.members[event_member(5)] = b"\xff no event"
    store(forger)
    assert first_problem().startswith("event 5 was changed")
    forger.members = dict(original)
    forger.change(3)
    forger.change(4)
    store(forger)
    assert first_problem().startswith("event 3 was changed")
    forger.rebuild()
    store(forger)
    assert first_problem().startswith(f"event {forger.count} was changed. The seal no longer")
    store(Forger(original, {}, forger.key))
    tenant.sql("DELETE FROM events WHERE session_id = :id AND sequence = 2", name)
    assert first_problem().startswith("event 2 was removed")


def test_the_ledger_shows_what_was_removed_from_the_database(tenant):
    deleted, hidden, unsealed = (tenant.cancelled() for _ in range(3))
    tenant.call("Recorder/DeleteSession", name=deleted, reason="asked for")
    verdict = tenant.check()
    assert "3 sealed, 1 of them deleted" in verdict
    head = re.search(r"(\d+):[0-9a-f]{64}", verdict)
    tenant.check(f"--expect={head[0]}")
    assert "was rewritten" in tenant.check(f"--expect=2:{sha256(b'')}", status=1)

    tenant.sql("UPDATE sessions SET notes = '\\x980101' WHERE id = :id", hidden)
    assert "another resolution, hold or expiry" in tenant.check(status=1)
    tenant.sql("UPDATE sessions SET tenant = 'nobody' WHERE id = :id", hidden)
    assert f"{hidden} is missing" in tenant.check(status=1)
    tenant.sql(f"DELETE FROM ledger WHERE session_name = '{unsealed}'")
    verdict = tenant.check(status=1)
    assert f"entry {int(head[1]) - 1} was removed" in verdict
    assert f"{unsealed} has ended, but no entry sealed it" in verdict
    assert "seal is missing" in tenant.verify(tenant.export(unsealed), status=1)
    tenant.sql(f"DELETE FROM ledger WHERE tenant = :tenant AND sequence >= {head[1]}")
    assert "its end was removed" in tenant.check(f"--expect={head[0]}", status=1)
    tenant.sql("UPDATE ledger SET signature = 'x' WHERE tenant = :tenant AND sequence = 2")
    assert "entry 2: its signature" in tenant.check(status=1)


def test_the_ledger_checks_out_while_sessions_end_and_are_deleted(tenant):
    def churn():
        for _ in range(12):
            tenant.call("Recorder/DeleteSession", name=tenant.cancelled())

    with concurrent.futures.ThreadPoolExecutor() as pool:
        writer = pool.submit(churn)
        while not writer.done():
            tenant.check()
        writer.result()
    assert "12 sealed, 12 of them deleted" in tenant.check()


def test_expired_images_end_an_export_and_the_next_says_that_they_are_gone(tenant, tmp_path):
    name = tenant.acted(SCREENSHOT)
    before = tenant.export(name)

    def expired():
        tenant.call("Recorder/SetRetention", images="1s")
        return tenant.stack.get(name).get("imagesExpired")

    tenant.sql("UPDATE catalog SET end_time = now() - interval '1h' WHERE session_id = :id", name)
    with tenant.stalled_export(name, tmp_path / "x.tar") as export:
        product.eventually(expired)
    assert export.returncode == 1
    assert "expired during its export" in export.stderr.read()
    assert list(tmp_path.iterdir()) == []

    assert "gone since" not in tenant.verify(before)
    after = tenant.export(name)
    assert re.search(r"Images +gone since 2\d+-.*: [1-9]\d* expired", tenant.verify(after))
    members = unpack(after)
    assert not any(name.startswith("blobs/") for name in members)

    def visit(page):
        expect(page.locator("#summary")).to_contain_text("expired")
        page.keyboard.press("End")
        expect(page.locator("#screen")).to_contain_text("This picture expired")

    open_report(tenant, members, visit)
    tenant.sql("DELETE FROM ledger WHERE tenant = :tenant AND kind = 'images_expired'")
    assert "names, was removed" in tenant.verify(tenant.export(name), status=1)


def test_an_interrupt_or_a_deletion_leaves_no_file(tenant, tmp_path):
    name = tenant.acted(SCREENSHOT)
    with tenant.stalled_export(name, tmp_path / "x.tar") as export:
        export.send_signal(signal.SIGINT)
        assert "interrupted" in export.stderr.read()
    with tenant.stalled_export(name, tmp_path / "x.tar") as export:
        tenant.call("Recorder/DeleteSession", name=name)
    assert export.returncode == 1
    assert "deleted during its export" in export.stderr.read()
    assert list(tmp_path.iterdir()) == []


# Last, since it changes the stack's key.
def test_after_a_rotation_both_keys_are_needed(tenant, tmp_path):
    name = tenant.cancelled()
    old, new = tenant.public_keys, Key(tmp_path / "new.pem")
    (old.parent / "trust/signing-key.pem").write_bytes(new.private.read_bytes())
    tenant.stack.kill("recorder")
    log = old.parent / "logs/recorder.log"
    product.eventually(lambda: log.read_text().count("signing the ledger") == 2, "the recorder")
    archive = tenant.export(name)
    assert re.search(r"Signed by +\w{32}, \w{32}", tenant.verify(archive, old, new.public))
    for alone in old, new.public:
        assert "not among the public keys" in tenant.verify(archive, alone, status=1)
    assert "not among the public keys" in tenant.check(status=1)
    tenant.check(f"--public-key={new.public}")
    assert tenant.stack.cli("ledger").stdout.count("first use of the signing key") == 2


def test_a_local_stack_publishes_every_key_that_it_has_had(rig):
    folder = rig.stack.folder / "stopped"
    (folder / "postgres").mkdir(parents=True)
    private, publics = folder / "trust/signing-key.pem", []
    for _ in range(2):
        assert rig.stack.cli("ledger", "--local", "--dir", folder).stdout == "No entries.\n"
        assert private.stat().st_mode & 0o777 == 0o600
        publics.insert(0, openssl("pkey", "-in", private, "-pubout"))
        private.unlink()
    assert (folder / "signing.pub").read_bytes() == b"".join(publics)
