"""Runs one routine of twenty steps many times, with other values and at other places."""

import argparse
import time

from routine_rig import rig_with_routine


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=int, nargs="?", default=50)
    runs = parser.parse_args().runs
    with rig_with_routine() as rig:
        calls = len(rig.stack.model_requests())
        start = time.monotonic()
        for number in range(runs):
            rig.replay_at_random(100 + number)
            print(".", end="", flush=True)
        each = (time.monotonic() - start) / runs
        assert len(rig.stack.model_requests()) == calls
    print(f"\n{runs} runs were right, with no model call. Each took {each:.1f} s.")


main()
