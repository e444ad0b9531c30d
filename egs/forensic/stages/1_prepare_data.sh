# shellcheck shell=bash
. local/case.sh

# The files beside the questioned call that may segment it; the tool decides which does.
shopt -s nullglob nocaseglob
segmentations=()
if [[ $questioned ]]; then
  segmentations=("${questioned%/*}"/*.rttm {"${questioned%.*}","$questioned"}.{[t]extgrid,[t]xt,[l]ab})
fi

local/prepare_data.py --reference "$reference" --questioned "$questioned" --questioned-side "$questioned_side" \
  --labels "$labels" --tier "$tier" "$calls" ${segmentations[@]+"${segmentations[@]}"} "$data/case"

if [[ $truth ]]; then
  local/prepare_truth.py "$data/case" "$truth" "$truth_dir"
fi
