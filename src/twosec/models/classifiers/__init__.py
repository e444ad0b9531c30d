"""Classifiers that learn all their classes at once, as in the Weka experiments of the thesis."""
