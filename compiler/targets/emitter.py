"""The one emitter: a plan becomes a Python function that runs when pasted."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from itertools import count

from ..linalg.plan import Call, Plan
from .base import Target
from .spelling import Binding, Code

# A longer expression is split at a temporary, unless the author wrote it.
_LINE_WIDTH = 60
# Even the author's is split here, for Python's parser recurses over it.
_MAX_WIDTH = 600
_RESERVED = frozenset({*keyword.kwlist, "__debug__", "range", "float", "RuntimeError", "outcome"})
_FALLBACK_NOTE = '"""The fast plan tests its values, and fails where it would lose accuracy."""'


def emit(plan: Plan, target: Target, dtype: str, name: str) -> str:
    """A module that defines the function `name`. Only checked identifiers and numbers reach its text."""
    fast, stable = f"fast_{name}", f"stable_{name}"
    function = _Function(plan, target, dtype, {name, fast, stable})
    if plan.fallback is None:
        functions = [function.source(name)]
    else:
        arguments = ", ".join(function.parameters)
        body = target.fallback_body(f"{fast}({arguments})", f"{stable}({arguments})", len(plan.outputs))
        functions = [
            function.source(fast),
            _Function(plan.fallback, target, dtype, function.reserved).source(stable),
            "\n    ".join([f"def {name}({arguments}):", _FALLBACK_NOTE, *body]),
        ]
    parts = [*target.library.preamble("\n".join(functions)), *functions]
    return target.for_dtype("\n\n\n".join(filter(None, parts)), dtype) + "\n"


def statements(plan: Plan, target: Target, dtype: str) -> Iterator[tuple[Call, str]]:
    """Each step on its own, for people to read."""
    return _Function(plan, target, dtype, frozenset()).statements(nested=frozenset())


class _Function:
    def __init__(self, plan: Plan, target: Target, dtype: str, taken: set[str] | frozenset[str]) -> None:
        self.plan, self.target, self.dtype = plan, target, dtype
        self.reserved = _RESERVED | target.library.names | taken
        self.code: dict[Call, Code] = {}
        self.parameters: list[str] = []
        for operand in plan.parameters:
            self.parameters.append(self._identifier(operand.name or "", self.parameters))
            self.code[operand] = Code(self.parameters[-1])
        self.uses = plan.uses()
        # The variables that each call's code mentions, and how many mentions of each are still to come.
        self.mentions: dict[Call, frozenset[str]] = {}
        self.pending = Counter[str]()
        self.temporaries = (f"t{place}" for place in count(1))

    def _identifier(self, wanted: str, taken: Container[str]) -> str:
        # Python compares identifiers in this form.
        name = unicodedata.normalize("NFKC", wanted)
        name = name if name.isidentifier() else "operand"
        while name in self.reserved or name in taken:
            name += "_"
        return name

    def _nested(self) -> set[Call]:
        """The steps to write inside the expression that uses them. That delays their reads."""
        steps = self.plan.steps
        spelled = Counter(self.plan.outputs)
        for call in reversed(self.plan.calls):
            # A view is spelled out at each use, and a template may name an argument twice.
            times = spelled[call] if call.traits.inline else 1
            template = self.target.spelling(call)
            for slot, source in call.slots():
                spelled[source] += times * (len(re.findall(rf"{{{slot}\b", f"{template}")) or 1)
        once = {call for call in steps if spelled[call] == 1 and not call.name}
        overwritten = {call.overwritten.owner for call in steps if call.overwritten}
        if not overwritten:
            return once
        small = (call for call in once if len(call.shape) < 2 and call not in overwritten)
        nested = {call for call in small if overwritten.isdisjoint(source.owner for source in call.inputs)}
        return nested | (once & {steps[-1]} if len(self.plan.outputs) == 1 else set())

    def source(self, name: str) -> str:
        steps = self.plan.steps
        nested = self._nested()
        lines: list[str] = []
        matrices: set[str] = set()
        dead: list[str] = []
        for call, statement in self.statements(nested):
            # Freeing a matrix matters only if something is allocated after it.
            if dead and call.overwrite is None and not call.traits.aliases:
                lines.append(f"del {', '.join(dead)}")
                matrices.difference_update(dead)
            lines.append(statement)
            is_matrix = len(call.shape) == 2 and min(call.shape) > 1
            (matrices.add if is_matrix else matrices.discard)(self.code[call].text)
            dead = sorted(each for each in matrices if each not in self.pending)
        if dead and steps[-1] in nested and steps[-1].overwrite is None:
            lines.append(f"del {', '.join(dead)}")
        results = [self.target.returned(self.code[call], call, self.dtype) for call in self.plan.outputs]
        return "\n    ".join([f"def {name}({', '.join(self.parameters)}):", *lines, f"return {', '.join(results)}"])

    def statements(self, nested: Container[Call]) -> Iterator[tuple[Call, str]]:
        width = _MAX_WIDTH if any(call.site for call in self.plan.calls) else _LINE_WIDTH
        for call in self.plan.calls:
            if call.kernel == "operand":
                continue
            code = self._expression(call)
            read = [name for source in call.inputs for name in self.mentions.get(source, ())]
            self.pending -= Counter(read)
            inline = call.traits.inline and not (call.name and self.uses[call] > 1)
            if len(code.text) <= width and (inline or call in nested):
                self._hold(call, code, frozenset(read))
            else:
                name = self._variable(call)
                self._hold(call, Code(name), frozenset([name]))
                yield call, f"{name} = {code}"

    def _hold(self, call: Call, code: Code, mentions: frozenset[str]) -> None:
        self.code[call], self.mentions[call] = code, mentions
        self.pending += Counter(dict.fromkeys(mentions, self.uses[call]))

    def _variable(self, call: Call) -> str:
        if call.overwritten:
            for name in self.mentions[call.overwritten] - self.pending.keys():
                return name
        busy = {*self.parameters, *self.pending}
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
        xp, device = (
            self.target.module,
            self.target.placement(self.parameters[0] if self.parameters else None),
        )
        fields = {"xp": xp, "dtype": f"{xp}.{self.dtype}", "shape": call.shape, "device": device}
        return Code(template.text.format(*arguments, **call.options, **fields), template.binding)

    def _library_call(self, call: Call, arguments: list[Code]) -> Code:
        # A function may have no use for a flag, but it is given every input.
        flags = call.options | ({} if call.overwrite is None else {"overwrite": True})
        named: dict[str, object] = {key: self.code[value] for key, value in sorted(call.keywords.items())}
        named |= {key: flags[key] for key in self.target.library.parameters[call.kernel] if key in flags}
        texts = [*map(format, arguments), *(f"{key}={value}" for key, value in named.items())]
        return Code(f"{call.kernel}({', '.join(texts)})")
