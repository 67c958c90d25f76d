# The routines that reference BLAS lacks, which clblast._core holds.
