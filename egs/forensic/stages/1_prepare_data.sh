# shellcheck shell=bash
. local/case.sh

mkdir -p "$data" "$exp"
chmod go= "$data" "$exp" # they may be older than this run

# The files beside a single recording that may segment it; the tool decides which does.
shopt -s nullglob nocaseglob
segmentations=()
for file in "$known" "$questioned"; do
  [[ ! -f $file ]] || segmentations+=("${file%/*}"/*.rttm {"${file%.*}","$file"}.{[t]extgrid,[t]xt,[l]ab})
done

for table in "$reference/speakers.csv" "$reference.csv"; do
  [[ $reference_table || ! $reference || ! -f $table ]] || reference_table=$table
done

role=call
[[ ! $known ]] || role=known
local/prepare_data.py --role "$role" --questioned "$questioned" --labels "${labels:-auto}" --tier "$tier" \
  --reference "$reference" --reference-table "$reference_table" --select "$select" \
  "$known$calls" ${segmentations[@]+"${segmentations[@]}"} "$data/case"
