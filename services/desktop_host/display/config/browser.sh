#!/bin/sh
# Opens the desktop's browser: no first-run pages, no background traffic, no animations.

if [ "$(id -u)" = 0 ] || [ "${STEADYHAND_BROWSER_SANDBOX:-on}" = off ]; then
  # --test-type hides the bar that warns of the other flag.
  set -- --no-sandbox --test-type "$@"
fi
# The address bar's list is otherwise two hidden web pages, which double the cost of a start.
set -- --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup "$@"
for name in chromium chromium-browser google-chrome; do
  if command -v "$name" >/dev/null; then
    exec "$name" --no-first-run --no-default-browser-check --disable-search-engine-choice-screen \
      --disable-background-networking --disable-component-update --disable-sync \
      --disable-breakpad --password-store=basic --disable-gpu --start-maximized \
      --disable-smooth-scrolling --force-prefers-reduced-motion --wm-window-animations-disabled "$@"
  fi
done
# In a window, because the panel and the menu have nowhere else to say it.
xterm -hold -e echo "No browser is installed on this desktop." &
echo "No browser is installed: chromium is not on the PATH." >&2
exit 127
