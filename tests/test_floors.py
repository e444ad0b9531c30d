import ast
import re

FLOORS = [
    "io",
    "jobs",
    "features",
    "models",
    "evaluation",
    "system",
    "corpora",
    "pipeline",
    "report",
    "api",
    "cli",
    "recipes",
]
FOUNDATION = {"errors", "arrays", "compiled", "lanes", "settings", "seeds", "progress"}
KNOW_NOTHING_OF_FILES = {"features", "models", "evaluation"}


def imported_floors(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            floors = ([*name, "api"][1] for name in names if name[0] == "twosec")  # twosec itself is the API
            yield from (floor for floor in floors if floor != "__version__")


def test_a_floor_imports_only_from_those_below_it(root):
    package, faults = root / "src/twosec", []
    for path in package.rglob("*.py"):
        floor = path.relative_to(package).parts[0].removesuffix(".py")
        if floor == "__init__":  # the public API, on top of them all
            continue
        allowed = FOUNDATION | set([] if floor in FOUNDATION else FLOORS[: FLOORS.index(floor) + 1])
        if floor in KNOW_NOTHING_OF_FILES:
            allowed -= {"io", "jobs"}
        faults += [
            f"{path.relative_to(package)} imports {name}" for name in set(imported_floors(path)) - allowed
        ]
    assert not faults


def test_a_recipe_knows_nothing_of_other_recipes(root):
    for path in (root / "src/twosec/recipes").glob("*/*.py"):
        assert set(re.findall(r"twosec\.recipes\.(\w+)", path.read_text())) <= {path.parent.name}, path
