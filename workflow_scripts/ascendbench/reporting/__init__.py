"""The static site that `snakemake report` writes."""
