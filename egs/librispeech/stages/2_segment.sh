# shellcheck shell=bash
echo "nothing to do: each system finds the speech that it needs"
