"""Files that the project's own Python, Node or Go runs. They import nothing of Gate's."""
