#!/bin/sh
# The command's exit status, and that all it prints is a script that shows the difference.
set -eu
graft=$1 sound=$2 wrong=$3

"$graft" check --plugin "$sound" --queries 200 --seed 3 | grep 'no difference'
"$graft" check --plugin "$sound" --queries 200 >/dev/null

status=0
script=$("$graft" check --plugin "$wrong") || status=$?
test "$status" = 1
answers=$(printf '%s\n' "$script" | "$graft" sql --plugin "$wrong" --format json | grep -v '"key"')
test "$(printf '%s\n' "$answers" | grep -v '"columns":\[\]' | sort -u | wc -l)" = 2
