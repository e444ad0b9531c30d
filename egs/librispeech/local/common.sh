# shellcheck shell=bash
# For the stages: `confs` and `names` of the chosen systems, and the names of the `tests`.

find_conf() { # NAME_OR_FILE
  local path
  for path in "$caller_dir/$1" "$1" "conf/systems/$1.conf"; do
    [[ $1 == /* && $path != "$1" ]] && continue
    [[ -f $path && $path == *.conf ]] && echo "$path" && return
  done
  echo "error: --systems: $1 is neither a .conf file nor one of:" \
    "$(basename -s .conf conf/systems/*.conf | xargs)" >&2
  return 1
}

confs=() names=() tests=()
. local/systems.sh

# One file may have spaces in its path; in a list, they part the systems.
if [[ $systems == *.conf && (-f $systems || -f $caller_dir/$systems) ]]; then
  words=("$systems")
else
  read -ra words <<<"${systems//,/ }"
fi
((${#words[@]})) || { echo "error: --systems is empty; try --systems best" >&2 && exit 1; }

for word in "${words[@]}"; do
  conf=$(find_conf "$word")
  name=$(basename -- "$conf" .conf)
  if chosen "$name" "${names[*]} results"; then
    echo "error: --systems: the name $name is taken; outputs are named after the conf, so rename it" >&2
    exit 1
  fi
  confs+=("$conf") names+=("$name")
done

if [[ -f $data/test_sets ]]; then mapfile -t tests <"$data/test_sets"; fi
