# The routines of level 2, which clblast._core holds.
