"""Random, well-formed programs that repeat themselves often enough to tempt every rewrite."""

from itertools import pairwise

from formulas import spec

from specc.schema import OPTIMIZATIONS

SQUARE = [
    (),
    (),
    ("lower_triangular",),
    ("upper_triangular",),
    ("diagonal",),
    ("diagonal", "positive"),
    ("tridiagonal",),
    ("tridiagonal", "spd"),
    ("tridiagonal", "lower_triangular"),
    ("symmetric",),
    ("spd",),
    ("spd",),
    ("spsd",),
    ("orthogonal",),
]
RECTANGULAR = [(), (), (), (), ("lower_triangular",), ("upper_triangular",), ("diagonal",), ("orthogonal",)]


def lengths_of(parts):
    return tuple(each for each in parts if isinstance(each, int))


class Writer:
    def __init__(self, random):
        self.random = random
        self.lengths = random.choice([[4], [5, 2], [6, 3, 1], [7, 4, 2], [12, 2], [5, 1]])
        self.operands = {}
        # Texts that may be used again, by shape.
        self.known = {}
        self.turn = None

    def chance(self, probability):
        return self.random.random() < probability

    def length(self):
        return self.random.choice(self.lengths)

    def shape(self):
        return tuple(self.length() for _ in range(self.random.choice([0, 1, 2, 2, 2])))

    def operand(self, shape, properties=None):
        same = [name for name, parts in self.operands.items() if lengths_of(parts) == shape]
        same = [name for name in same if properties is None or self.operands[name][len(shape) :] == properties]
        if same and self.chance(0.6):
            return self.random.choice(same)
        if properties is None and len(shape) == 2 and min(shape) > 1:
            properties = self.random.choice(SQUARE if shape[0] == shape[1] else RECTANGULAR)
        name = f"{'svM'[len(shape)]}{len(self.operands)}"
        self.operands[name] = (*shape, *(properties or ()))
        return name

    def expression(self, shape, depth):
        if self.known.get(shape) and self.chance(0.3):
            return self.random.choice(self.known[shape])
        if len(shape) == 2 and self.known.get(shape[::-1]) and self.chance(0.15):
            return self.random.choice(self.known[shape[::-1]]) + ".T"
        if depth <= 0:
            return self.operand(shape[::-1]) + ".T" if len(shape) == 2 and self.chance(0.25) else self.operand(shape)
        forms = [self.product] * 6 + [self.sum] * 4 + [self.multiple, self.elementwise, self.index, self.solve]
        forms += [self.scalar] * 5 if not shape else [self.vector] * 2 if len(shape) == 1 else [self.matrix] * 2
        forms += [self.square] * 8 if len(shape) == 2 and shape[0] == shape[1] else []
        text = f"({self.random.choice(forms)(shape, depth - 1)})"
        if self.turn is None:
            self.known.setdefault(shape, []).append(text)
        return text

    def product(self, shape, depth):
        ends = [shape[:1], shape[1:]] if len(shape) != 1 or self.chance(0.7) else [(), shape]
        inner = [(self.length(),) for _ in range(self.random.randint(1, 3))]
        edges = [ends[0], *inner, ends[1]]
        factors = (self.expression(a + b, depth - self.random.randint(0, 2)) for a, b in pairwise(edges))
        return " @ ".join(factors)

    def sum(self, shape, depth):
        terms = [self.expression(shape, depth) for _ in range(self.random.randint(2, 3))]
        if len(shape) == 2 and self.chance(0.3):
            inner = self.length()
            common = self.expression((shape[0], inner), depth - 1)
            terms[:2] = [f"{common} @ {self.expression((inner, shape[1]), depth - 1)}" for _ in range(2)]
        return "".join(self.random.choice([" + ", " + ", " - ", " + 3 * "]) + term for term in terms)[3:]

    def multiple(self, shape, depth):
        body, scalar = self.expression(shape, depth), self.expression((), min(depth, 1))
        positive = self.operand((), ("positive",))
        return self.random.choice(
            [
                f"-{body}",
                f"{scalar} * {body}",
                f"{body} / {positive}",
                f"{body} * 0.5",
                f"{body} / 3",
                f"0 * {body}",
            ]
        )

    def elementwise(self, shape, depth):
        other = self.random.choice([shape, shape, shape[1:], (*shape[:1], 1)[: len(shape)], ()])
        a, b = self.expression(shape, depth), self.expression(other, depth)
        forms = [f"{a} * {b}", f"{b} + {a}", f"{b} - {a}", f"{a} / ({b} ** 2 + 1)", f"exp(-{a} ** 2)"]
        return self.random.choice([*forms, f"log(1 + {a} * {a})", f"sqrt({a} ** 2 + 1)", f"1 - {a}"])

    def pick(self, wanted):
        """A length, and an index into it that leaves this length, or none."""
        if wanted is None:
            length = self.length()
            return length, f"{self.turn} % {length}" if self.turn else str(self.random.randrange(-length, length))
        step = self.random.choice([1, 1, 1, 1, 2, -1])
        if step == -1:
            return wanted, "::-1"
        length = self.random.choice([each for each in [*self.lengths, step * wanted] if each >= step * wanted])
        start = self.random.randint(0, length - step * wanted)
        return length, f"{start}:{start + step * wanted}:{step}"

    def index(self, shape, depth):
        wanted = list(shape)
        while len(wanted) < 2 and (not wanted or self.chance(0.7)):
            wanted.insert(self.random.randint(0, len(wanted)), None)
        picks = [self.pick(each) for each in wanted]
        if len(shape) == 2 and shape[0] == shape[1] and self.chance(0.5):
            picks[1] = picks[0]
        lengths, indices = zip(*picks, strict=True)
        return f"{self.expression(lengths, depth)}[{', '.join(indices)}]"

    def solve(self, shape, depth):
        if not shape:
            return f"logdet({self.invertible(self.length(), depth)})"
        matrix, right = self.invertible(shape[0], depth), self.expression(shape, depth)
        return self.random.choice(
            [f"solve({matrix}, {right})", f"inv({matrix}) @ {right}", f"inv({matrix}).T @ {right}"]
        )

    def definite(self, n, depth):
        m = self.length()
        half, centre = (
            self.expression((n, m), depth - 1),
            self.operand((m, m), self.random.choice([("spd",), ("diagonal", "positive")])),
        )
        base = [f"eye({n})", f"{self.operand((), ('positive',))} * eye({n})", self.operand((n, n), ("spd",))]
        base += [f"inv({base[2]})", self.operand((n, n), ("diagonal", "positive"))]
        middle = self.random.choice(["", f"{centre} @ ", f"inv({centre}) @ "])
        return f"({self.random.choice(base)} + {half} @ {middle}{half}.T)", half, middle

    def invertible(self, n, depth):
        return self.definite(n, depth)[0] if self.chance(0.3) else self.expression((n, n), depth - 1)

    def scalar(self, _, depth):
        n = self.length()
        matrix, anything = self.expression((n, n), depth), self.expression(self.shape(), depth)
        forms = [f"trace({matrix})", f"sum({anything})", f"mean({anything})", f"norm({anything})"]
        return self.random.choice([*forms, f"sum(diag({matrix}))", f"sum({matrix}[:0])"])

    def vector(self, shape, depth):
        axis, function = self.random.randint(0, 1), self.random.choice(["sum", "sum", "mean", "norm"])
        if self.chance(0.5):
            return f"diag({self.expression((shape[0], shape[0] + self.chance(0.2)), depth)})"
        return f"{function}({self.expression((self.length(), *shape)[:: 1 - 2 * axis], depth)}, axis={axis})"

    def matrix(self, shape, depth):
        rows, columns = shape
        if min(shape) > 1 and self.chance(0.5):
            down, across = self.random.randrange(1, rows), self.random.randrange(1, columns)
            scale = self.random.choice(["", "0 * "])
            a, b, c, d = (
                self.expression((r, c), depth - 2) for r in (down, rows - down) for c in (across, columns - across)
            )
            return f"block([[{a}, {scale}{b}], [{scale}{c}, {d}]])"
        x, y = self.expression((rows,), depth), self.expression((columns,), depth)
        update = f"{self.expression(shape, depth - 1)} - outer({x}, {y})"
        forms = [
            f"outer({x}, {y})",
            update,
            f"({update}) / {self.operand((), ('positive',))}",
            f"{x}[:, None] * {y}",
            f"eye({rows}, {columns})",
        ]
        return self.random.choice([*forms, f"{self.expression(shape[::-1], depth)}.T"])

    def square(self, shape, depth):
        n, m = shape[0], self.length()
        match self.random.randrange(9):
            case 0 | 1:
                return f"inv({self.invertible(n, depth)})"
            case 2:
                half = self.expression((n, m), depth)
                return f"{half} @ {half}.T"
            case 3:
                half = self.expression((n, m), depth)
                return f"{half} @ {self.expression((m, m), depth - 1)} @ {half}.T"
            case 4:
                other = self.expression(shape, depth)
                return f"{other} + {other}.T"
            case 5:
                return f"eye({n}) - {self.expression(shape, depth)}"
            case 6:
                return f"cholesky({self.definite(n, depth)[0]})"
            case 7:
                matrix, half, middle = self.definite(n, depth)
                return f"inv({matrix}) @ {half} @ {middle}{half}.T"
        return f"diag({self.expression((n,), depth)})"


def random_spec(random):
    writer = Writer(random)
    lines, shapes = [], {}
    for _ in range(random.choice([1, 1, 2, 3, 4])):
        if shapes and writer.chance(0.4):
            name = random.choice(list(shapes))
            writer.turn = "i"
            body = f"{name} {random.choice(['+=', '-=', '='])} {writer.expression(shapes[name], 2)}"
            writer.turn = None
            lines += [f"for i in range({random.choice([0, 1, 2, 3])}):", f"    {body}"]
            continue
        # A name may be reassigned, an operand's too.
        names = [*shapes, *(name for name, parts in writer.operands.items() if lengths_of(parts) == parts)]
        name = random.choice(names) if names and writer.chance(0.3) else f"x{len(lines)}"
        shape = shapes.get(name, writer.operands.get(name, writer.shape()))
        lines.append(f"{name} = {writer.expression(shape, random.randint(1, 3))}")
        shapes[name] = shape
        writer.known.setdefault(shape, []).extend([name] * 3)
    outputs = random.sample(list(shapes), random.randint(1, len(shapes)))
    optimize = None if writer.chance(0.5) else [name for name in OPTIMIZATIONS if writer.chance(0.6)]
    return spec("\n".join(lines), optimize, outputs, **writer.operands)
