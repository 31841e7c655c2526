"""Corpus download, file parsing, filtering and splitting."""
