"""Keeps the folders in their layers."""

from pathlib import Path

from .sources import includes_of, project_header

# The public headers. Each of these folders may include those before it.
LAYERS = ["trees", "rules", "algebra", "runtime", "files", "session", "testing"]
# The highest layer that each other folder may include. Tests may include anything.
BUILDS_ON = {
    "analyzer": "algebra",
    "planner": "algebra",
    "codegen": "runtime",
    "plugins": "session",
    "python": "session",
    "tools": "session",
    "examples": "session",
    "templates": "testing",
}
# Libraries that are costly to load, and the one folder that may see each.
CONFINED = {"llvm": "codegen", "llvm-c": "codegen", "arrow": "plugins", "parquet": "plugins"}
# All that trees/ and rules/ need in order to build alone.
CORE_LIBRARIES = ("absl/", "boost/", "nlohmann/")


def is_allowed(include: str, file: Path) -> bool:
    folder = file.parts[0]
    if folder == "tests":
        return True
    if header := project_header(include, file):
        top = LAYERS.index(BUILDS_ON.get(folder, folder))
        return header.parts[0] in [folder, *LAYERS[: top + 1]]
    if folder in ("trees", "rules"):
        return "/" not in include or include.startswith(CORE_LIBRARIES)
    return CONFINED.get(include.split("/")[0], folder) == folder


def check(files: list[Path]) -> bool:
    faults = [
        f"{file}: error: {file.parts[0]}/ may not include {include}"
        for file in files
        for include in includes_of(file)
        if not is_allowed(include, file)
    ]
    for fault in faults:
        print(fault)
    return not faults
