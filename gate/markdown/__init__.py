"""One Markdown parser, with sections, tables and verdict words on top."""
