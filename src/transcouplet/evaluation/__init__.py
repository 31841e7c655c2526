"""Metrics, their confidence intervals, the run record and the report."""
