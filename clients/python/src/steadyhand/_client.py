"""The entry points."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Self, Unpack

from steadyhand import v1
from steadyhand._channel import Access
from steadyhand._desktop import Desktop
from steadyhand._errors import Error, repeatable_as
from steadyhand._handlers import Attendant, Handlers
from steadyhand._messages import Goals, Spec, to_spec, to_values
from steadyhand._ownership import owned
from steadyhand._predictor import Predictor
from steadyhand._records import Records
from steadyhand._routines import Routines
from steadyhand._services import Content, Services, id_or_new, pages
from steadyhand._session import Result, Session

Inputs = Mapping[str, Content] | None
Labels = Mapping[str, str] | None


def _setting(given: str | os.PathLike[str] | None, name: str) -> str:
    return os.environ.get(f"STEADYHAND_{name}", "") if given is None else os.fspath(given)


class Client(Records, Routines):
    """Thread-safe. What is not given comes from STEADYHAND_PLANNER, _RECORDER, _API_KEY and _CA.

    With `ca`, the path of a PEM file of authorities, calls use TLS. A call is sent again, under
    one request id, until it has failed for `retry_for` seconds on end.
    """

    def __init__(
        self,
        planner: str | None = None,
        recorder: str | None = None,
        *,
        api_key: str | None = None,
        ca: str | os.PathLike[str] | None = None,
        retry_for: float = 60,
    ) -> None:
        key = _setting(api_key, "API_KEY").strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("the API key has characters that no key has")
        addresses = _setting(planner, "PLANNER").strip(), _setting(recorder, "RECORDER").strip()
        for address in addresses:
            if "/" in address:
                raise ValueError(f"an address is HOST:PORT, not {address!r}")
        self._services = Services(*addresses, Access(key, _setting(ca, "CA").strip(), retry_for))

    def close(self) -> None:
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(
        self,
        goals: Goals = (),
        *,
        spec: Spec = None,
        inputs: Inputs = None,
        request_id: str | None = None,
        **handlers: Unpack[Handlers],
    ) -> Result:
        """Has a model reach the goals, and raises a `SessionError` unless it does.

        An interrupt, or an exception in a handler, cancels the session. A repeat with the same
        `request_id` joins the first session.
        """
        attendant = Attendant(handlers)
        planner = self._services.planner
        request_id = id_or_new(request_id)
        with repeatable_as(request_id):
            request = self._creation(goals, spec, inputs, request_id, v1.MODE_AUTONOMOUS)
            attendant.declare(request.spec)
            with owned(planner, request, functools.partial(Session, self)) as session:
                attendant.attend(session)
                return session.result()

    def run_routine(
        self,
        name: str,
        values: Mapping[str, str] | None = None,
        *,
        version: int = 0,
        patience: timedelta | None = None,
        spec: Spec = None,
        inputs: Inputs = None,
        request_id: str | None = None,
        **handlers: Unpack[Handlers],
    ) -> Result:
        """`run` for a routine, whose own spec is changed by `spec`. The default is the newest."""
        whole = to_spec((), spec)
        whole.routine.MergeFrom(v1.RoutineRun(name=name, version=version, values=to_values(values)))
        if patience is not None:
            whole.routine.patience.FromTimedelta(patience)
        return self.run(spec=whole, inputs=inputs, request_id=request_id, **handlers)

    def start(
        self,
        goals: Goals = (),
        *,
        spec: Spec = None,
        inputs: Inputs = None,
        request_id: str | None = None,
    ) -> Session:
        """Queues a session that outlives this process."""
        planner = self._services.planner
        request_id = id_or_new(request_id)
        with repeatable_as(request_id):
            request = self._creation(goals, spec, inputs, request_id, v1.MODE_UNSPECIFIED)
        return Session(self, planner.call(planner.stub.CreateSession, request).name)

    @contextlib.contextmanager
    def desktop(
        self, goals: Goals = (), *, spec: Spec = None, inputs: Inputs = None
    ) -> Iterator[Desktop]:
        """Holds a desktop for a `with` block. Leaving without `done` cancels the session."""
        request = self._creation(goals, spec, inputs, None, v1.MODE_DIRECT)
        with owned(self._services.planner, request, functools.partial(Desktop, self)) as desktop:
            yield desktop

    @contextlib.contextmanager
    def predictor(self, goals: Goals = (), *, spec: Spec = None) -> Iterator[Predictor]:
        """Holds a predict session for a `with` block. Leaving before its last goal cancels it."""
        request = self._creation(goals, spec, None, None, v1.MODE_PREDICT)
        with owned(self._services.planner, request, functools.partial(Predictor, self)) as session:
            yield session

    def cancel_sessions(
        self,
        *,
        pool: str = "",
        labels: Labels = None,
        reason: str = "",
        request_id: str | None = None,
    ) -> int:
        """Asks every unfinished session that matches to stop, and returns how many there were."""
        planner = self._services.planner
        request = v1.CancelSessionsRequest(
            selector=v1.SessionSelector(pool=pool, labels=labels),
            reason=reason,
            request_id=id_or_new(request_id),
        )
        return planner.call(planner.stub.CancelSessions, request).session_count

    def upload(self, content: Content) -> v1.BlobRef:
        """Stores bytes, or the file at a `pathlib.Path`: at most 32 MiB."""
        return self._services.planner.store(content)

    def download(self, blob: v1.BlobRef | str) -> bytes:
        """Returns a screenshot or a file, by its reference or its SHA-256, which is checked."""
        return self._services.recorder.read(blob if isinstance(blob, str) else blob.sha256)

    def pools(self) -> list[v1.Pool]:
        planner = self._services.planner
        return list(planner.call(planner.stub.ListPools, v1.ListPoolsRequest()).pools)

    def brakes(self) -> list[v1.Brake]:
        planner = self._services.planner
        return list(planner.call(planner.stub.ListBrakes, v1.ListBrakesRequest()).brakes)

    def pause_queue(
        self,
        *,
        pool: str = "",
        labels: Labels = None,
        reason: str = "",
        after_failures: int = 0,
        request_id: str | None = None,
    ) -> v1.Brake:
        """Keeps matching sessions from starting, now or after that many failures in a row."""
        planner = self._services.planner
        request = v1.PauseQueueRequest(
            selector=v1.SessionSelector(pool=pool, labels=labels),
            reason=reason,
            after_failures=after_failures,
            request_id=id_or_new(request_id),
        )
        return planner.call(planner.stub.PauseQueue, request)

    def resume_queue(
        self,
        *,
        pool: str = "",
        labels: Labels = None,
        disarm: bool = False,
        request_id: str | None = None,
    ) -> v1.Brake:
        """Releases the brake with exactly this pool and these labels."""
        planner = self._services.planner
        request = v1.ResumeQueueRequest(
            selector=v1.SessionSelector(pool=pool, labels=labels),
            disarm=disarm,
            request_id=id_or_new(request_id),
        )
        return planner.call(planner.stub.ResumeQueue, request)

    def look_up(self, request_id: str) -> v1.RequestAnswer:
        """The answer that a request got. `NotFound`: it has had no effect."""
        planner = self._services.planner
        request = v1.LookUpRequestRequest(request_id=request_id)
        return planner.call(planner.stub.LookUpRequest, request)

    def caller(self) -> v1.ApiKey:
        """What is known of this client's own key."""
        planner = self._services.planner
        return planner.call(planner.stub.GetCaller, v1.GetCallerRequest())

    def create_key(
        self,
        owner: str,
        roles: Iterable[v1.Role.ValueType],
        *,
        tenant: str = "",
        ttl: timedelta | None = None,
        request_id: str | None = None,
    ) -> v1.CreateKeyResponse:
        """The secret is given once. If that reply was lost, this raises and names the key."""
        recorder = self._services.recorder
        request = v1.CreateKeyRequest(
            tenant=tenant, owner=owner, roles=roles, request_id=id_or_new(request_id)
        )
        if ttl is not None:
            request.ttl.FromTimedelta(ttl)
        response = recorder.call(recorder.keys.CreateKey, request)
        if not response.secret:
            raise Error(f"the secret of {response.key.name} went to an earlier attempt: revoke it")
        return response

    def keys(self, *, tenant: str = "") -> Iterator[v1.ApiKey]:
        recorder = self._services.recorder
        for page in pages(
            lambda request: recorder.call(recorder.keys.ListKeys, request),
            v1.ListKeysRequest(tenant=tenant),
        ):
            yield from page.keys

    def revoke_key(self, name: str, *, request_id: str | None = None) -> v1.ApiKey:
        recorder = self._services.recorder
        request = v1.RevokeKeyRequest(name=name, request_id=id_or_new(request_id))
        return recorder.call(recorder.keys.RevokeKey, request)

    def _creation(
        self,
        goals: Goals,
        spec: Spec,
        inputs: Inputs,
        request_id: str | None,
        mode: v1.Mode.ValueType,
    ) -> v1.CreateSessionRequest:
        whole = to_spec(goals, spec)
        if mode and whole.mode and whole.mode != mode:
            raise ValueError(
                f"this call makes a session with {v1.Mode.Name(mode)}, unlike the spec"
            )
        # Left out when it is the default, so that `run` can join a session of `start`.
        if mode != v1.MODE_AUTONOMOUS:
            whole.mode = mode or whole.mode
        for path, content in (inputs or {}).items():
            whole.inputs.add(path=path, content=self.upload(content))
        return v1.CreateSessionRequest(spec=whole, request_id=id_or_new(request_id))


@functools.cache
def _shared_client(planner: str, recorder: str, api_key: str, ca: str) -> Client:
    return Client(planner, recorder, api_key=api_key, ca=ca)


def run(
    goals: Goals = (),
    *,
    spec: Spec = None,
    inputs: Inputs = None,
    request_id: str | None = None,
    **handlers: Unpack[Handlers],
) -> Result:
    """`Client.run`, on a client with the environment's settings."""
    settings = (_setting(None, name) for name in ("PLANNER", "RECORDER", "API_KEY", "CA"))
    client = _shared_client(*settings)
    return client.run(goals, spec=spec, inputs=inputs, request_id=request_id, **handlers)
