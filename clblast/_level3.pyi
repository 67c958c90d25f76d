# The routines of level 3, which clblast._core holds.
