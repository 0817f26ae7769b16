"""What to do about an evidence path that is not in order. The stage and completion gates say the same."""

FIXES = {
    "missing-file": "Produce the evidence, or correct the path.",
    "empty-file": "Put the real output in it.",
    "missing-marker": "Produce the evidence again, whole, or correct what is asked of it.",
    "malformed": "Produce the file again, whole and as UTF-8.",
    "outside-root": "Put the file itself in the repository.",
    "insufficient-evidence": "Cite the path of a file, or of the folder that is the artifact.",
}
