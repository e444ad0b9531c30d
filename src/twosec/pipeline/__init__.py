"""What the tools do, over data directories, archives and jobs."""
