"""Batches, the training loop and resuming."""
