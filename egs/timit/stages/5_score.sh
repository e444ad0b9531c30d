# shellcheck shell=bash
feats=$exp/feats/$mfcc_name
system=${gmm_name}_$mfcc_name

score() { # EXPERIMENT [OPTION...] FEATS...
  steps/score_gmm_sweep.py --nj "$nj" --cmd "$cmd" --populations "$populations" --seed "$seed" \
    --source "$source" --system "$system" --experiment "$1" \
    "$exp/$system/$1" "$data/test" "${@:2}" "$exp/results/${system}_$1"
}

score headline --scores "$exp/$system/scores" "$feats/speech"

if chosen gaussians "$experiments"; then
  score gaussians "$feats/speech"
fi

if chosen parts "$experiments"; then
  score parts --test-vectors 50,100,150,200,250,300 "$feats"/8k/{speech,vowels,voiced,unvoiced}
fi

. local/nrd_conditions.sh
evaluate=(steps/evaluate_classifiers.py --source "$source" --seed "$seed" --baselines "$mfcc_name")

for condition in "${conditions[@]}"; do
  "${evaluate[@]}" --by-sex true --test-set "${condition/\//_}" "$exp/phase/${mfcc_name}_$nrd_name/$condition/gmm" \
    "$exp/results/phase_${mfcc_name}_${nrd_name}_${condition/\//_}"
done

if chosen nnge "$experiments"; then
  "${evaluate[@]}" --test-set vowels "$exp/phase/$mfcc_name/nnge" "$exp/results/nnge_$mfcc_name"
fi

if chosen steady "$experiments"; then
  local/score_segments.py --source "$source" --seed "$seed" \
    "$data/all" "$data/automatic/"{speech,vowels,voiced,unvoiced} "$exp/results/segmentation"
fi
