# shellcheck shell=bash
. local/common.sh
jobs=(--nj "$nj" --cmd "$cmd")

score_sweep() { # EXPERIMENT MODELS DATA_DIR [OPTION...] FEATS...
  steps/score_gmm_sweep.py "${jobs[@]}" --populations "$populations" --seed "$seed" \
    --source "$source" --system "$system" --experiment "$1" \
    "$exp/$system/$2" "${@:3}" "$exp/results/${system}_$1"
}

score_sweep headline headline "$data/test" --scores "$exp/$system/scores" "$feats/speech"
# Only verification needs the short tests' score file, which is large with many speakers.
score_sweep short_tests headline "$data/quarter_second" --test-set quarter_second \
  --scores "${ubm_config:+$exp/short_tests/$system/scores}" "$feats/quarter_second/speech"

for fold in $(ubm_folds); do
  dir=$ubm_dir/$fold
  for test in one_sentence quarter_second; do
    steps/score.py "${jobs[@]}" --feats "$dir/feats/trials/$test" "$dir/system.npz" "$dir/models" \
      "$data/verification/$fold/$test" "$dir/scoring/$test" "$dir/scores/$test"
  done
done

if [[ -n $(ubm_folds) ]]; then
  scores=()
  for fold in $(ubm_folds); do scores+=("$ubm_dir/$fold/scores/"{one_sentence,quarter_second}); done
  local/pool_scores.py "${scores[@]}" "$ubm_dir/scores"
fi

if chosen gaussians "$experiments"; then
  score_sweep gaussians gaussians "$data/test" "$feats/speech"
fi

if chosen parts "$experiments"; then
  score_sweep parts parts "$data/test" --test-vectors 50,100,150,200,250,300 \
    "$feats"/8k/{speech,vowels,voiced,unvoiced}
fi

evaluate=(steps/evaluate_classifiers.py --source "$source" --seed "$seed" --baselines "$mfcc_name")
nrd=${nrd_name:-nrd}

for condition in $conditions; do
  "${evaluate[@]}" --by-sex true --test-set "${condition/\//_}" --headline "$mfcc_name,$nrd,$mfcc_name+$nrd" \
    "$exp/phase/$phase_name/$condition/gmm" "$exp/results/phase_${phase_name}_${condition/\//_}"
done

if chosen nnge "$experiments"; then
  "${evaluate[@]}" --test-set vowels "$exp/phase/$mfcc_name/nnge" "$exp/results/nnge_$mfcc_name"
fi

if chosen steady "$experiments"; then
  local/score_segments.py --source "$source" --seed "$seed" \
    "$data/all" "$data/automatic/"{speech,vowels,voiced,unvoiced} "$exp/results/segmentation"
fi
