# shellcheck shell=bash
train=(steps/train_gmm_sweep.py --nj "$nj" --cmd "$cmd" --config "$gmm_config" --seed "$seed" "$data/train")
feats=$exp/feats/$mfcc_name
system=${gmm_name}_$mfcc_name

"${train[@]}" "$feats/speech" "$exp/$system/headline"
train+=(--tolerance "$sweep_tolerance")

if chosen gaussians "$experiments"; then
  "${train[@]}" --gaussians "$gaussians" --variants plain,mean_subtraction,deltas,both \
    "$feats/speech" "$exp/$system/gaussians"
fi

if chosen parts "$experiments"; then
  "${train[@]}" --gaussians "$part_gaussians" --train-vectors 301,578 \
    "$feats"/8k/{speech,vowels,voiced,unvoiced} "$exp/$system/parts"
fi

. local/nrd_conditions.sh
cross_validate=(steps/cross_validate.py --nj "$nj" --cmd "$cmd" --seed "$((seed + 1))")

for condition in "${conditions[@]}"; do
  condition_features "$condition"
  systems=$mfcc_name
  for archive in "${feats[@]:1}"; do
    systems+=,${archive##*/},$mfcc_name+${archive##*/}
  done
  "${cross_validate[@]}" --config conf/phase_gmm.conf --systems "$systems" \
    "$data/$condition" "${feats[@]}" "$exp/phase/${mfcc_name}_$nrd_name/$condition/gmm"
done

if chosen nnge "$experiments"; then
  "${cross_validate[@]}" --config conf/phase_nnge.conf \
    "$data/vowels" "$exp/phase/feats/vowels/"{"$mfcc_name",nrd_thesis} "$exp/phase/$mfcc_name/nnge"
fi
