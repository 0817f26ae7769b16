rules:
  self-repository:
    disable: true # actionlint does not know the `$/` form, and checks inputs only through `./`
  unpinned-uses:
    config:
      # The examples name tags, to stay readable. This repository's own workflows pin commits.
      policies:
        actions/*: ref-pin
        org/*: ref-pin
