completion:
  root: evidence
