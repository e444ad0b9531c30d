"""Splitting work into jobs and launching them."""
