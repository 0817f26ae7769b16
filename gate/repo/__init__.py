"""The repository: git, the commits, the change, freshness, state files and source code."""
