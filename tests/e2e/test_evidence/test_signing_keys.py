"""New signing keys."""

import re

import product

from .helpers import Key, openssl


# It changes the stack's key, so this file's name must sort last.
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
