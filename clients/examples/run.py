"""Hands a task over: python run.py TASK"""

import sys

import steadyhand

try:
    result = steadyhand.run(sys.argv[1])
except steadyhand.Error as error:
    sys.exit(str(error))
print(f"{result.verification}: {result.message}")
