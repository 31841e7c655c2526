"""Commands that compare, tabulate and publish the pipeline's runs."""
