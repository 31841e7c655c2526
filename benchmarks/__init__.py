"""`make bench`: every speed target, measured in one run."""
