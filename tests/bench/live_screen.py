"""Times live frames, and steps with and without watchers, through a whole local stack."""

import contextlib
import queue
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import grpc

from executor_client import OUTCOME_DONE, load_messages
from programs import TIMEOUT_SECONDS, BenchError, local_stack, scratch_folder
from table import Row

MOST_FRAME_MS = 100
# Two runs of the same work differ by less than this.
MOST_STALLED_RATIO = 1.05
STEPS_IN_A_TURN = 5
# Enough frames to fill every buffer between the planner and a watcher that reads nothing.
STEPS_TO_STALL = 40

# Each Return fills the screen with new text. The time just before that goes to the file $0.
REDRAW = """while read -r _; do
  text=$(head -c 9000 /dev/urandom | base64 -w 0)
  echo "${EPOCHREALTIME/,/.}" >"$0"
  printf %s "$text"
done"""
TERMINAL = ["xterm", "-fullscreen", "-e", "bash", "-c", REDRAW]


class DirectSession:
    def __init__(self, variables: dict[str, str], messages: Any, clock: Path) -> None:
        self.clock = clock
        self._variables = variables
        self._messages = messages
        self._metadata = (("authorization", f"Bearer {variables['STEADYHAND_API_KEY']}"),)
        self.channel = self._connect()
        terminal = {"command": [*TERMINAL, str(clock)]}
        spec = {"mode": "MODE_DIRECT", "desktop": {"applications": [terminal]}}
        self._name = self._call("CreateSession", "Session", spec=spec).name

    def step(self) -> tuple[float, bytes]:
        """Presses Return. Gives the milliseconds that the call took, and the settled screen."""
        start = time.perf_counter()
        press = {"press_keys": {"keys": ["Return"]}}
        answer = self._call("Act", "ActResponse", name=self._name, actions=[press])
        if answer.results[0].outcome != OUTCOME_DONE:
            raise BenchError(f"a key gave {answer.results[0]}")
        return (time.perf_counter() - start) * 1000, answer.image

    @contextlib.contextmanager
    def watching(self) -> Iterator[Any]:
        request = self._messages["steadyhand.v1.WatchScreenRequest"](name=self._name)
        with self._connect() as channel:
            call: Any = channel.unary_stream(
                "/steadyhand.v1.Planner/WatchScreen",
                response_deserializer=self._messages["steadyhand.v1.LiveFrame"].FromString,
            )
            frames = call(request.SerializeToString(), metadata=self._metadata)
            next(frames)
            yield frames
            frames.cancel()

    def _connect(self) -> grpc.Channel:
        # A connection for each watcher, whose window does not grow to hide that it has stalled.
        options = [
            ("grpc.enable_http_proxy", 0),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.http2.bdp_probe", 0),
        ]
        return grpc.insecure_channel(self._variables["STEADYHAND_PLANNER"], options)

    def _call(self, method: str, response: str, **fields: Any) -> Any:
        request = self._messages[f"steadyhand.v1.{method}Request"](**fields)
        call: Any = self.channel.unary_unary(f"/steadyhand.v1.Planner/{method}")
        answer = call(request.SerializeToString(), timeout=TIMEOUT_SECONDS, metadata=self._metadata)
        return self._messages[f"steadyhand.v1.{response}"].FromString(answer)


@contextlib.contextmanager
def direct_session(programs: Path) -> Iterator[DirectSession]:
    with scratch_folder() as folder:
        shared = folder / "shared"
        shared.mkdir()
        shared.chmod(0o777)
        with local_stack(programs, folder, ["--share", str(shared)]) as variables:
            session = DirectSession(variables, load_messages(folder), shared / "clock")
            with session.channel:
                yield session


def frame_delays(session: DirectSession, rounds: int) -> list[tuple[float, float, float]]:
    """For each key, in milliseconds: from the terminal's being given new text until a watcher holds
    the final picture, the same from before the key is sent, and the whole step."""
    arrivals: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def read(frames: Any) -> None:
        with contextlib.suppress(grpc.RpcError):
            for frame in frames:
                arrivals.put((time.time(), frame.image))

    delays = []
    with session.watching() as frames:
        threading.Thread(target=read, args=(frames,), daemon=True).start()
        for _ in range(rounds):
            start = time.time()
            milliseconds, settled = session.step()
            try:
                while (arrival := arrivals.get(timeout=TIMEOUT_SECONDS))[1] != settled:
                    pass
            except queue.Empty:
                raise BenchError("the watcher never got the settled screen") from None
            changed = float(session.clock.read_text())
            if changed < start:
                raise BenchError("the terminal did not note the time of its change")
            delays.append(
                ((arrival[0] - changed) * 1000, (arrival[0] - start) * 1000, milliseconds)
            )
    return delays


def live_screen_rows(programs: Path, rounds: int) -> list[Row]:
    with direct_session(programs) as session:
        if len({session.step()[1] for _ in range(STEPS_IN_A_TURN)}) != STEPS_IN_A_TURN:
            raise BenchError("a key did not change the screen")
        delays, from_key, watched = zip(*frame_delays(session, rounds), strict=True)
        alone: list[float] = []
        stalled: list[float] = []
        # In turns, so that a drift of the machine falls on both.
        while len(alone) < rounds:
            alone += [session.step()[0] for _ in range(STEPS_IN_A_TURN)]
            with session.watching():
                times = [session.step()[0] for _ in range(STEPS_TO_STALL + STEPS_IN_A_TURN)]
            stalled += times[STEPS_TO_STALL:]
    baseline = f"{median(alone):.0f} ms (no watcher)"
    ratio = median(stalled) / median(alone)
    return [
        Row(
            "From a change to holding its frame",
            f"{median(delays):.0f} ms (worst {max(delays):.0f})",
            target=f"under {MOST_FRAME_MS} ms",
            met=median(delays) < MOST_FRAME_MS,
        ),
        Row(
            "The same from sending the key",
            f"{median(from_key):.0f} ms (worst {max(from_key):.0f})",
        ),
        Row(
            "Step with a stalled watcher",
            f"{median(stalled):.0f} ms",
            baseline,
            f"{ratio:.2f}x",
            f"{MOST_STALLED_RATIO}x or less",
            ratio <= MOST_STALLED_RATIO,
        ),
        Row(
            "Step with a watcher that reads",
            f"{median(watched):.0f} ms",
            baseline,
            f"{median(watched) / median(alone):.2f}x",
        ),
    ]
