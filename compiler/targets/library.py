"""A target's kernel functions, read as text, so that emitted source can carry the few that it calls."""

import ast
import re
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Library:
    """The imports, constants and functions of one module, which is never imported for this."""

    def __init__(self, source: str) -> None:
        self._imports: dict[str, str] = {}
        self._nodes: dict[str, ast.stmt] = {}
        self.parameters: dict[str, list[str]] = {}
        for node in ast.parse(source).body:
            match node:
                case ast.Import(names):
                    self._imports[names[0].asname or names[0].name.partition(".")[0]] = ast.unparse(node)
                case ast.ImportFrom(module, names, level=0):
                    for alias in names:
                        self._imports[alias.asname or alias.name] = f"from {module} import {ast.unparse(alias)}"
                case ast.Assign([ast.Name(name)]):
                    self._nodes[name] = node
                case ast.FunctionDef(name, arguments):
                    self._nodes[name] = node
                    self.parameters[name] = [argument.arg for argument in arguments.args]
                    # The annotations name types that only this package defines.
                    node.returns = None
                    for argument in arguments.args:
                        argument.annotation = None
        self.names = frozenset({*self._imports, *self._nodes})
        self._definition = cache(self._read)

    def _read(self, name: str) -> tuple[str, set[str]]:
        node = self._nodes[name]
        return ast.unparse(node), {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}

    def preamble(self, code: str) -> list[str]:
        """The imports, then each definition that the code needs."""
        needed: set[str] = set()
        pending = set(_WORD.findall(code)) & self.names
        while pending:
            name = pending.pop()
            needed.add(name)
            if name in self._nodes:
                pending |= self._definition(name)[1] & self.names - needed
        imports = "\n".join(text for name, text in self._imports.items() if name in needed)
        return [imports, *(self._definition(name)[0] for name in self._nodes if name in needed)]


@cache
def load_library(package: str, module: str) -> Library:
    folder = files(__package__)
    shared = folder.joinpath("shared_kernels.py").read_text(encoding="utf-8").replace("xp.", f"{module}.")
    return Library(shared + folder.joinpath(package).joinpath("kernels.py").read_text(encoding="utf-8"))
