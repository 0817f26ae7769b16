"""What Gate asks GitHub: what is shipping, baselines, sign-offs and overrides."""
