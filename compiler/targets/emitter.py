"""The one emitter: a plan becomes a Python function that runs when pasted."""

import keyword
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count

from ..linalg.plan import Call, Plan
from .base import Target
from .spelling import Binding, Code

# A longer expression is split at a temporary, unless the author wrote it.
_LINE_WIDTH = 72
# Even the author's is split here, for Python's parser recurses over it.
_MAX_WIDTH = 2000
_RESERVED = frozenset({*keyword.kwlist, "__debug__", "range"})


def emit(plan: Plan, target: Target, dtype: str, name: str) -> str:
    """A module that defines the function `name`. Only checked identifiers and numbers reach its text."""
    taken = {name, f"fast_{name}", f"stable_{name}"}
    if plan.fallback is None:
        functions = [_Function(plan, target, dtype, taken).source(name)]
    else:
        fast = _Function(plan, target, dtype, taken)
        arguments = ", ".join(fast.parameters)
        functions = [
            fast.source(f"fast_{name}"),
            _Function(plan.fallback, target, dtype, taken).source(f"stable_{name}"),
            f"def {name}({arguments}):\n"
            "    try:\n"
            f"        return fast_{name}({arguments})\n"
            "    except np.linalg.LinAlgError:\n"
            "        # These values are too ill-conditioned for the fast plan.\n"
            f"        return stable_{name}({arguments})",
        ]
    parts = [*target.library.preamble("\n".join(functions)), *functions]
    return target.for_dtype("\n\n\n".join(filter(None, parts)), dtype) + "\n"


def statements(plan: Plan, target: Target, dtype: str) -> Iterator[tuple[Call, str]]:
    """Each step on its own, for people to read."""
    return _Function(plan, target, dtype, set(), nest=False).steps()


class _Function:
    def __init__(self, plan: Plan, target: Target, dtype: str, taken: set[str], nest: bool = True) -> None:
        self.plan, self.target, self.dtype = plan, target, dtype
        self.reserved = _RESERVED | target.library.names | taken
        self.code: dict[Call, Code] = {}
        self.parameters: list[str] = []
        for operand in plan.parameters:
            self.parameters.append(self._identifier(operand.name or "", self.parameters))
            self.code[operand] = Code(self.parameters[-1])
        # Nesting delays a read, which must not pass an overwrite.
        self.nest = nest and all(call.overwrite is None for call in plan.calls)
        self.uses = plan.uses()
        # For each variable, the call that it holds; for each expression, the variables that it reads.
        self.variables: dict[str, Call] = {}
        self.reads: dict[Call, frozenset[str]] = {}
        self.unread: dict[Call, int] = dict(self.uses)
        self.readers: dict[str, set[Call]] = {}
        self.temporaries = (f"t{place}" for place in count(1))

    def _identifier(self, wanted: str, taken: Iterable[str]) -> str:
        # Python compares identifiers in this form.
        name = unicodedata.normalize("NFKC", wanted)
        name = name if name.isidentifier() else "operand"
        while name in self.reserved or name in taken:
            name += "_"
        return name

    def source(self, name: str) -> str:
        lines: list[str] = []
        done: list[str] = []
        for call, statement in self.steps():
            # Freeing a matrix matters only if something is allocated after it.
            if done and call.overwrite is None:
                lines.append(f"del {', '.join(done)}")
                done = []
            lines.append(statement)
            done = [each for each in [*done, *self._finished()] if each not in self.variables]
        results = [self.target.returned(self.code[call], call, self.dtype) for call in self.plan.outputs]
        if done and any(self.code[call].text not in self.variables for call in self.plan.outputs):
            lines.append(f"del {', '.join(done)}")
        lines.append(f"return {', '.join(results)}")
        return "\n    ".join([f"def {name}({', '.join(self.parameters)}):", *lines])

    def _finished(self) -> list[str]:
        """Forget the variables that nothing reads any more, and name those that hold a matrix."""
        dead = {name: self.variables.pop(name) for name in list(self.variables) if not self.readers[name]}
        for name in dead:
            del self.readers[name]
        return [name for name, call in dead.items() if len(call.shape) == 2 and min(call.shape) > 1]

    def steps(self) -> Iterator[tuple[Call, str]]:
        as_written = any(call.site for call in self.plan.calls)
        for call in self.plan.calls:
            if call.kernel == "operand":
                continue
            code = self._expression(call)
            reads = frozenset(chain.from_iterable(self.reads.get(source, ()) for source in call.inputs))
            for source in call.inputs:
                self.unread[source] -= 1
                if not self.unread[source]:
                    for name in self.reads.get(source, ()):
                        self.readers[name].discard(source)
            short = len(code.text) <= (_MAX_WIDTH if as_written else _LINE_WIDTH)
            once = self.uses[call] == 1 and self.nest and not call.name
            if short and (once or (call.traits.inline and not (call.name and self.uses[call] > 1))):
                self._hold(call, code, reads)
                continue
            reused = dict(call.slots())[call.overwrite].owner if call.overwrite is not None else None
            name = self._variable(call, reused)
            self.variables[name] = call
            self.readers[name] = set()
            self._hold(call, Code(name), frozenset([name]))
            yield call, f"{name} = {code}"

    def _hold(self, call: Call, code: Code, reads: frozenset[str]) -> None:
        self.code[call], self.reads[call] = code, reads
        if self.uses[call]:
            for name in reads:
                self.readers[name].add(call)

    def _variable(self, call: Call, reused: Call | None) -> str:
        if reused is not None and not self.readers[name := self.code[reused].text]:
            return name
        busy = {*self.parameters, *(name for name, readers in self.readers.items() if readers)}
        if call.name:
            return self._identifier(call.name, busy)
        return next(name for name in self.temporaries if name not in busy)

    def _expression(self, call: Call) -> Code:
        if call.kernel == "number":
            text = self.target.literal(call.options["value"])
            return Code(text, Binding.unary if text.startswith("-") else Binding.atom)
        arguments = [self.code[argument] for argument in call.arguments]
        spelling = self.target.spelling(call)
        if spelling is None:
            return self._library_call(call, arguments)
        template = spelling if isinstance(spelling, Code) else Code(spelling)
        xp = self.target.module
        like = self.parameters[0] if self.parameters else None
        fields = {
            "xp": xp,
            "dtype": f"{xp}.{self.dtype}",
            "shape": call.shape,
            "device": self.target.placement(like),
        }
        return Code(template.text.format(*arguments, **call.options, **fields), template.binding)

    def _library_call(self, call: Call, arguments: list[Code]) -> Code:
        named: dict[str, object] = {key: self.code[value] for key, value in call.keywords.items()}
        named |= call.options | ({} if call.overwrite is None else {"overwrite": True})
        accepted = self.target.library.parameters[call.kernel]
        texts = [*map(format, arguments), *(f"{key}={named[key]}" for key in accepted if key in named)]
        return Code(f"{call.kernel}({', '.join(texts)})")
