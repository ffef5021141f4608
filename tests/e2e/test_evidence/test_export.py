"""What is exported, for whom, and what an export that breaks off leaves."""

import json
import re
import signal
import tarfile

from playwright.sync_api import expect

import product
from steadyhand.v1.event_pb2 import Event

from .forgeries import Forger, sha256
from .helpers import SCREENSHOT, Key, event_member, open_report, unpack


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
