# Snakemake applies this profile by itself, since it lies beside the Snakefile.
# The default scheduler solves an integer program, which costs more than most of these jobs.
scheduler: greedy
# Compare generated files by checksum whatever their size, so that `touch` rebuilds nothing.
max-checksum-file-size: 4000000000
rerun-incomplete: true
keep-going: true
show-failed-logs: true
