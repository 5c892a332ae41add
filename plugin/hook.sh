#!/bin/sh
# Usage: hook.sh HOST EVENT HOOK. Hands the event to the installed CarpeOS. It fetches nothing, and always exits 0.

# A host that was started from the desktop seldom has ~/.local/bin on its PATH.
for program in "$HOME/.local/bin/carpeos" carpeos; do
  # A release from before the plugin fails here, and so does another program of that name.
  if answer=$("$program" plugin "$@" 2>/dev/null); then
    printf '%s' "$answer"
    exit 0
  fi
done

# A host that cannot finish writing reports the hook as failed.
cat >/dev/null
if [ "$2" = SessionStart ]; then
  printf '{"systemMessage": "%s %s %s"}' \
    'The CarpeOS plugin is idle: the carpeos program is missing, or older than the plugin.' \
    'In a clone of the repository that the plugin came from, run `pipx install --force .` and then `carpeos setup`.' \
    'It is looked for in ~/.local/bin and on PATH.'
fi
exit 0
