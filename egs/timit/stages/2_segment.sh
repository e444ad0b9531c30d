# shellcheck shell=bash
. local/common.sh
automatic=(steps/segment.py --nj "$nj" --cmd "$cmd")
case $segmentation in
  labels) segment=(steps/segment_by_phones.py) ;;
  automatic) segment=("${automatic[@]}") ;;
  *) echo "--segmentation is labels or automatic, not $segmentation" >&2; exit 1 ;;
esac

for part in speech vowels voiced unvoiced; do
  "${segment[@]}" --part "$part" "$data/all" "$data/$part"
done

local/cut_short_tests.py "$data/speech" "$data/test" "$data/quarter_second"

if [[ -n $ubm_config ]]; then
  spare=
  if [[ -f $data/spare/wav.scp ]]; then
    spare=$data/spare_speech
    "${segment[@]}" --part speech "$data/spare" "$spare"
  fi
  local/prepare_verification.py --spare "$spare" --seed "$seed" \
    "$data"/{speech,train,test,quarter_second} "$data/verification"
fi

if chosen steady "$experiments"; then
  for part in speech vowels voiced unvoiced steady; do
    "${automatic[@]}" --part "$part" "$data/all" "$data/automatic/$part"
  done
fi

if chosen telephone "$conditions"; then
  steps/degrade_data.py --nj "$nj" --cmd "$cmd" --telephone-band true --sample-frequency 8000 \
    --codec "$telephone_codec" --seed "$seed" "$data/vowels" "$data/telephone"
fi
