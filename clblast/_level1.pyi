# The routines of level 1, which clblast._core holds.
