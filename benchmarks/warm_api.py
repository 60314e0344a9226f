"""Generates a project's default suite twice from nothing, and prints the seconds that the second call took."""

import shutil
import sys
import time

from casegrid import Project

if __name__ == "__main__":
    project = Project(sys.argv[1])
    project.generate()
    shutil.rmtree(project.root / "datasets")
    start = time.perf_counter()
    project.generate()
    print(time.perf_counter() - start)
