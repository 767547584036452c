#!/bin/sh
# Makes the first account once and keeps its key in state/. Prints the key only with --show, to keep it out of logs.
set -eu
umask 077
file=state/first-key.json

if [ ! -s "$file" ]; then
  assay account create --name First --tier platform_starter --json >"$file.new"
  mv "$file.new" "$file"
fi

if [ "${1:-}" = --show ]; then
  node --print "JSON.parse(fs.readFileSync('$file')).api_key"
else
  echo 'To read the first key: docker compose run --rm first-key --show'
fi
