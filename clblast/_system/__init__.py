"""All that the package does differently on Windows. Both modules define the same names."""

import sys

if sys.platform == "win32":
    from clblast._system.windows import *
else:
    from clblast._system.posix import *
