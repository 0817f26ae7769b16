coverage: {tier: public-facing, patch: 80}
