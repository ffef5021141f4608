"""An application for the desktops that writes down the input it receives."""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import product


class LoggedApp:
    def __init__(self, shared, *flags):
        with tempfile.NamedTemporaryFile(dir=shared, delete=False) as log:
            self.log = Path(log.name)
        self.log.chmod(0o666)
        self.command = " ".join([str(shared / "input-logger"), "--log", log.name, *flags])

    def inputs(self, kind):
        return [line for line in self.log.read_text().splitlines() if line.startswith(kind)]

    def typed(self):
        return "".join(json.loads(line[line.index('"') :]) for line in self.inputs("key-down"))


class EntryApp:
    """A dialog with one field, which writes that down when its button "Archive" is clicked."""

    def __init__(self, shared):
        self.log = LoggedApp(shared).log
        dialog = "yad --entry --title=Filing --geometry=700x300+100+100 --button=Archive:0"
        self.command = f"sh -c 'NO_AT_BRIDGE=1 GDK_DPI_SCALE=2 exec {dialog} >>{self.log}'"

    def archived(self):
        return product.eventually(self.log.read_text, "the click on Archive")


def look_until(stack, session, text, *flags):
    """Observes a session's words until `text` is painted, and returns each look's output."""
    looks = []

    def painted():
        looks.append(stack.cli("act", session, "observe", "words", *flags).stdout)
        return text in looks[-1]

    product.eventually(painted, f"{text!r} on the screen")
    return looks


@contextlib.contextmanager
def shared_folder():
    """A folder with the application, to pass to `--share`."""
    with tempfile.TemporaryDirectory(prefix="steadyhand-shared-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copy(product.BIN / "input-logger", folder)
        yield folder


def png_size(png):
    assert png.startswith(b"\x89PNG")
    return int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
