# shellcheck shell=bash
# Source this to put twosec and its Python on PATH. It makes the environment, .venv, on first use.
# An active environment that already has twosec is used as it is.

case ${BASH_VERSION:-} in
  '' | [12].* | 3.[01]*)
    echo "twosec needs bash 3.2 or newer, and this shell is ${BASH_VERSION:+bash }${BASH_VERSION:-not bash}" >&2
    return 1
    ;;
esac

TWOSEC_ROOT=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

twosec_is_active() {
  local program python
  program=$(type -P twosec) && python=$(type -P python3) &&
    [[ ${program%/*} == "${python%/*}" && ${program%/*} != "$TWOSEC_ROOT/.venv/bin" ]]
}

if ! twosec_is_active; then
  # The mark holds the checkout's path, because a moved environment no longer works.
  if [[ ! $TWOSEC_ROOT/.venv/installed -nt $TWOSEC_ROOT/pyproject.toml ||
    $(<"$TWOSEC_ROOT/.venv/installed") != "$TWOSEC_ROOT" ]]; then
    "${PYTHON:-python3}" "$TWOSEC_ROOT/utils/make_env.py" || return 1
  fi
  [[ $PATH == "$TWOSEC_ROOT/.venv/bin:"* ]] || export PATH=$TWOSEC_ROOT/.venv/bin:$PATH
fi
