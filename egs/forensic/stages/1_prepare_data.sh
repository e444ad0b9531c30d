# shellcheck shell=bash
. local/case.sh

shopt -s nullglob nocaseglob
marks=("${questioned%.*}".{[t]extgrid,[r]ttm,[t]xt,[l]ab})
if ((${#marks[@]} > 1)); then
  echo "$questioned has several segmentations: ${marks[*]}; keep one" >&2
  exit 1
fi

local/prepare_data.py --reference "$reference" --questioned "$questioned" --questioned-side "$questioned_side" \
  --questioned-segmentation "${marks[0]-}" --labels "$labels" --tier "$tier" "$calls" "$data/case"

if [[ $truth ]]; then
  local/prepare_truth.py "$data/case" "$truth" "$truth_dir"
fi
