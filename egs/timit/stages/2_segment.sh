# shellcheck shell=bash
automatic=(steps/segment.py --nj "$nj" --cmd "$cmd")
case $segmentation in
  labels) segment=(steps/segment_by_phones.py) ;;
  automatic) segment=("${automatic[@]}") ;;
  *) echo "--segmentation is labels or automatic, not $segmentation" >&2; exit 1 ;;
esac

for part in speech vowels voiced unvoiced; do
  "${segment[@]}" --part "$part" "$data/all" "$data/$part"
done

if chosen steady "$experiments"; then
  for part in speech vowels voiced unvoiced steady; do
    "${automatic[@]}" --part "$part" "$data/all" "$data/automatic/$part"
  done
fi

if chosen telephone "$experiments"; then
  steps/degrade_data.py --nj "$nj" --cmd "$cmd" --telephone-band true --sample-frequency 8000 \
    --codec "$telephone_codec" --seed "$seed" "$data/vowels" "$data/telephone"
fi
