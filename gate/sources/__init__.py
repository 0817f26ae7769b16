"""Where facts come from: git, the workflow event, the GitHub API and files on disk."""
