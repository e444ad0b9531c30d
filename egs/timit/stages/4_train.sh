# shellcheck shell=bash disable=SC2154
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
