#!/bin/bash
# Runs in a terminal. Draws DIR/scene again and again, and copies clicks and keys to DIR/input.

# box ROW COLUMN HEIGHT WIDTH COLOUR
box() {
  for ((row = $1; row < $1 + $3; row++)); do
    printf '\e[%d;%dH\e[4%dm%*s\e[0m' "$row" "$2" "$5" "$4" ''
  done
}

stty -echo -icanon
printf '\e[?9h\e[?1006h\e[?25l'
cat </dev/tty >"$1/input" &
for ((tick = 0; ; tick++)); do
  # shellcheck source=/dev/null
  source "$1/scene"
  sleep 0.04
done
