"""Print what a C or C++ program needs to build with the libraries in this package."""

import argparse
import shlex
from pathlib import Path

from clblast import _core

# A source folder may hide the installed package, but the libraries lie with the extension.
PACKAGE = Path(_core.__file__).resolve().parent
INCLUDE, LIB = PACKAGE / "include", PACKAGE / "lib"

# Without the run path, the loader would take the system's CLBlast, which has the same name.
LINK_FLAGS = [f"-L{LIB.as_posix()}", f"-Wl,-rpath,{LIB.as_posix()}", "-lclblast", "-lOpenCL"]
ANSWERS = {
    "--cflags": ("the compiler's flags", shlex.quote(f"-I{INCLUDE.as_posix()}")),
    "--libs": ("the linker's flags", shlex.join(LINK_FLAGS)),
    "--includedir": ("the folder of the headers", str(INCLUDE)),
    "--libdir": ("the folder of the libraries", str(LIB)),
    "--cmakedir": ("the folder for CMake's CLBlast_DIR", str(LIB / "cmake" / "CLBlast")),
    "--pkgconfigdir": ("the folder for PKG_CONFIG_PATH", str(LIB / "pkgconfig")),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, (meaning, answer) in ANSWERS.items():
        parser.add_argument(flag, action="append_const", dest="answers", const=answer, help=meaning)


def run(options: argparse.Namespace) -> None:
    if options.answers:
        print(*options.answers)
    else:
        for flag, (_, answer) in ANSWERS.items():
            print(f"{flag:<15} {answer}")
