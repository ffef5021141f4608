"""add_parent.py ARCHIVE TAG <CONFIG: adds to an image's archive the image that it was made from.

That takes only the parent's configuration, since the layers are there. An archive of its own would
have the node read them all again.
"""

import hashlib
import io
import json
import sys
import tarfile


def append(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    archive.addfile(member, io.BytesIO(content))


def main(path: str, tag: str) -> None:
    config = sys.stdin.buffer.read().rstrip(b"\n")
    with tarfile.open(path) as archive:
        (child,) = json.load(archive.extractfile("manifest.json") or io.BytesIO())
    parent = {
        "Config": hashlib.sha256(config).hexdigest() + ".json",
        "RepoTags": [tag],
        "Layers": child["Layers"][: len(json.loads(config)["rootfs"]["diff_ids"])],
    }
    with tarfile.open(path, "a") as archive:
        append(archive, str(parent["Config"]), config)
        # Of two members with one name, the later counts.
        append(archive, "manifest.json", json.dumps([child, parent]).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
