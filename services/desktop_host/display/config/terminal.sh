#!/bin/sh
# Opens the desktop's terminal.

exec xterm -fa Monospace -fs 11 -bg white -fg black -geometry 100x28 \
  -xrm 'XTerm*selectToClipboard: true' "$@"
