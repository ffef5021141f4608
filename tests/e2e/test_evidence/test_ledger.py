"""`ledger --check`."""

import concurrent.futures
import re

from .forgeries import sha256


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
