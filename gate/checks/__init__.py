"""One folder for each check. registry.py lists them and says what a folder holds."""
