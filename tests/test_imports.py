"""The shape of the source: layers, one door for each package, and no circles."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ["schemas", "core", "transforms", "pipelines"]


def dotted(path):
    return ".".join(("beamsum", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")


FILES = {dotted(path): path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}


def package_of(module):
    return dotted(FILES[module].parent)


def imports_of(module):
    """Pairs of a module of beamsum's and a name taken from it, wherever in the file the import stands."""
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names if alias.name in FILES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names if node.module in FILES else ():
                whole = f"{node.module}.{alias.name}"
                yield (whole, None) if whole in FILES else (node.module, alias.name)


IMPORTS = [(module, source, name) for module in FILES for source, name in imports_of(module)]


def test_imports_point_down_the_layers():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    assert len(IMPORTS) > 100
    assert [(module, source) for module, source, _ in IMPORTS if layer(source) > layer(module)] == []


def test_another_package_is_entered_only_by_its_door():
    across = [
        (module, source, name) for module, source, name in IMPORTS if package_of(module) != package_of(source)
    ]
    assert [(module, source) for module, source, _ in across if source != package_of(source)] == []
    assert [(module, name) for module, _, name in IMPORTS if name and name.startswith("_")] == []


def test_no_files_and_no_packages_import_each_other_in_a_circle():
    files, packages = TopologicalSorter(), TopologicalSorter()
    for module, source, _ in IMPORTS:
        files.add(module, source)
        if package_of(module) != package_of(source):
            packages.add(package_of(module), package_of(source))
    assert set(files.static_order()) <= FILES.keys()  # a circle raises an error that names its members
    assert "beamsum.core.text" in set(packages.static_order())


def test_schemas_and_core_never_name_beam():
    plain = [path for module, path in FILES.items() if module.startswith(("beamsum.schemas", "beamsum.core"))]
    assert plain and [path for path in plain if "apache_beam" in path.read_text(encoding="utf-8")] == []


def test_a_worker_starts_without_numpy_so_that_it_can_still_limit_its_threads():
    check = "import sys, beamsum.pipelines._worker; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", check]).returncode == 0


def test_a_summary_does_not_wait_for_the_libraries_that_read_feeds_and_pages():
    check = (
        "import sys, beamsum.core; sys.exit(bool({'feedparser', 'lxml', 'trafilatura'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-P", "-c", check]).returncode == 0
