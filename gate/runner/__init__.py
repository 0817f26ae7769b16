"""Running the commands of a project: processes, temporary checkouts and services."""
