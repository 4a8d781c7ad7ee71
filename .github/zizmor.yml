rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions and this one are followed by major version; any other needs a commit.
        actions/*: ref-pin
        OWNER/*: ref-pin
        "*": hash-pin
