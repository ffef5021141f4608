"""The services that a client talks to."""

import hashlib
import os
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol, TypeVar

from steadyhand import v1
from steadyhand._channel import Access, Channel
from steadyhand._errors import Error
from steadyhand.v1.keys_pb2_grpc import KeysStub
from steadyhand.v1.planner_pb2_grpc import PlannerStub
from steadyhand.v1.recorder_pb2_grpc import RecorderStub

Content = bytes | os.PathLike[str]

_MOST_FILE_BYTES = 32 << 20
_EXPORT_SECONDS = 3600.0


def id_or_new(request_id: str | None) -> str:
    if request_id == "":
        raise ValueError("request_id is empty: give the first attempt's id, or None for a new one")
    return request_id or uuid.uuid4().hex


class _PageRequest(Protocol):
    page_token: str


class _Page(Protocol):
    next_page_token: str


PageRequest = TypeVar("PageRequest", bound=_PageRequest)
Page = TypeVar("Page", bound=_Page)


def pages(fetch: Callable[[PageRequest], Page], request: PageRequest) -> Iterator[Page]:
    while True:
        page = fetch(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


class Planner(Channel):
    def __init__(self, address: str, access: Access) -> None:
        super().__init__("planner", address, access)
        self.stub = PlannerStub(self.grpc)

    def store(self, content: Content) -> v1.BlobRef:
        if isinstance(content, str):
            raise TypeError("give a file's bytes or its pathlib.Path: a str could mean either")
        if isinstance(content, os.PathLike):
            with open(content, "rb") as file:
                content = file.read(_MOST_FILE_BYTES + 1)
        if len(content) > _MOST_FILE_BYTES:
            raise ValueError("the file is larger than 32 MiB")
        return self.upload(
            self.stub.UploadFile, bytes(content), lambda piece: v1.UploadFileRequest(data=piece)
        )


class Recorder(Channel):
    def __init__(self, address: str, access: Access) -> None:
        super().__init__("recorder", address, access)
        self.stub = RecorderStub(self.grpc)
        self.keys = KeysStub(self.grpc)

    def read(self, sha256: str) -> bytes:
        data = self.consume(
            self.stub.GetBlob,
            v1.GetBlobRequest(sha256=sha256),
            lambda chunks: b"".join(chunk.data for chunk in chunks),
        )
        if hashlib.sha256(data).hexdigest() != sha256:
            raise Error(f"the bytes of blob {sha256} do not have that digest")
        return data

    def export(self, session: str, path: str | os.PathLike[str]) -> None:
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise ValueError(f"{target} is no ordinary file, so the archive cannot replace it")
        with tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent) as scratch:
            part = Path(scratch, target.name)
            part.touch(mode=0o600)

            def save(chunks: Iterator[v1.BlobChunk]) -> None:
                with part.open("wb") as file:
                    file.writelines(chunk.data for chunk in chunks)
                    file.flush()
                    os.fsync(file.fileno())

            request = v1.ExportSessionRequest(session=session)
            self.consume(self.stub.ExportSession, request, save, _EXPORT_SECONDS)
            part.replace(target)


class Services:
    """A caller needs only the addresses that it uses."""

    def __init__(self, planner: str, recorder: str, access: Access) -> None:
        self._planner = Planner(planner, access) if planner else None
        self._recorder = Recorder(recorder, access) if recorder else None

    @property
    def planner(self) -> Planner:
        if self._planner is None:
            raise ValueError("no planner: set STEADYHAND_PLANNER to its HOST:PORT")
        return self._planner

    @property
    def recorder(self) -> Recorder:
        if self._recorder is None:
            raise ValueError("no recorder: set STEADYHAND_RECORDER to its HOST:PORT")
        return self._recorder

    @property
    def has_recorder(self) -> bool:
        return self._recorder is not None

    def close(self) -> None:
        for channel in (self._planner, self._recorder):
            if channel is not None:
                channel.close()
