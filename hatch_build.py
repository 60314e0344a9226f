"""Compiles the bytecode of an editable install, which installers leave out.

Where Python may not write it (PYTHONDONTWRITEBYTECODE), every command would otherwise compile the package again.
"""

import compileall
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileInPlace(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            compileall.compile_dir(Path(self.root, "matrix", "casegrid"), quiet=2)
