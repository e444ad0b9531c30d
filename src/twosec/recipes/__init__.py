"""What one recipe alone needs: its corpus, experiments, published tables and report."""
