"""python -m steadyhand --version"""

import argparse

from steadyhand import __version__

parser = argparse.ArgumentParser(
    prog="python -m steadyhand",
    description="The Python client is a library. The command line is the program steadyhand.",
)
parser.add_argument("--version", action="version", version=f"steadyhand {__version__}")
parser.parse_args()
parser.print_help()
