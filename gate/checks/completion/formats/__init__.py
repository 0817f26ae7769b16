"""Plans and votes, read from Markdown."""
