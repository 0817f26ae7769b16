"""What every layer uses: the model, options, globs, files and text."""
