"""The couplet form: text normalization, scripts, tones, rules and the checker."""
