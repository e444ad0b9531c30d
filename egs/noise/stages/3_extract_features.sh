# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  extract "${names[i]}" "${confs[i]}" "${backgrounds[i]}"
done
