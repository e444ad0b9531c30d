# shellcheck shell=bash disable=SC2154
for part in speech vowels voiced unvoiced; do
  steps/segment_by_phones.py --part "$part" "$data/all" "$data/$part"
done
