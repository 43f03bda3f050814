import ast
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.compiler.syntax import parse_expression, parse_program, tree
from specc.schema import SpecError, Text, load_spec
from specc.schema.source import Source

OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.UAdd: "+",
    ast.USub: "-",
}


def text(source):
    return Text(source, Source("formula", source).position)


def parse(source):
    return parse_program(text(source))


def faults(source):
    with pytest.raises(SpecError) as caught:
        parse(source)
    return caught.value.faults


def places(found):
    return [(fault.position.line, fault.position.column) for fault in found]


def from_python(node):
    """The tree that Python's own parser implies."""
    match node:
        case None:
            return None
        case list():
            return tuple(map(from_python, node))
        case ast.Expr(value):
            return from_python(value)
        case ast.Constant(value):
            return tree.Constant(value, offset=0)
        case ast.Name(name):
            return tree.Name(name, offset=0)
        case ast.UnaryOp(operator, operand):
            return tree.Unary(OPERATORS[type(operator)], from_python(operand), offset=0)
        case ast.BinOp(left, operator, right):
            return tree.Binary(OPERATORS[type(operator)], from_python(left), from_python(right), offset=0)
        case ast.Attribute(value, name):
            return tree.Attribute(from_python(value), name, offset=0)
        case ast.Slice(start, stop, step):
            return tree.Slice(*from_python([start, stop, step]), offset=0)
        case ast.Subscript(value, index):
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            return tree.Subscript(from_python(value), from_python(indices), offset=0)
        case ast.Call(ast.Name(name), arguments, keywords):
            pairs = tuple((tree.Name(pair.arg, offset=0), from_python(pair.value)) for pair in keywords)
            return tree.Call(name, from_python(arguments), pairs, offset=0)
        case ast.List(items):
            return tree.ListOf(from_python(items), offset=0)
        case ast.Assign([target], value):
            targets = target.elts if isinstance(target, ast.Tuple) else [target]
            return tree.Assign(from_python(targets), from_python(value), offset=0)
        case ast.AugAssign(target, operator, value):
            return from_python(ast.Assign([target], ast.BinOp(target, operator, value)))
        case ast.For(variable, ast.Call(args=bounds), body):
            return tree.Loop(from_python(variable), from_python(bounds), from_python(body), offset=0)
    raise AssertionError(ast.dump(node))


def compounds(parts):
    operators = st.sampled_from(sorted(set(OPERATORS.values())))
    forms = st.sampled_from(["-{}", "+{}", "({})", "({}).T", "A[{}]", "A[:, {}:]", "f({}, axis=0)", "[{}, B]"])
    chains = st.builds("{} {} {}".format, parts, operators, parts)
    return chains | st.builds("{} {} {}".format, chains, operators, chains) | st.builds(str.format, forms, parts)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.recursive(st.sampled_from(["A", "B.T", "2", "0.5", "1e-3"]), compounds, max_leaves=12))
def test_precedence_is_pythons(source):
    assert parse(source) == from_python(ast.parse(source).body)


@pytest.mark.parametrize(
    "source",
    [
        "-A ** 2",
        "a ** -b ** c * d",
        "a * B @ C / d // e % f",
        "f(1_000, 1., .5, 1E+3, 0xff, 0b11, 0o17, 00, 01.5, 'U8', \"\", None, True, False,)",
        "A[:]; A[::2]; A[1:]; A[:2]; A[1::]; A[a:b:c, None, -1];",
        "block([[A, B], [C, D]]) + f([])",
        "gx, gy = sobel3x3(src)",
        "x += a; x -= a - b; x *= a + b; x /= a; x @= A",
        "# note\n\nx = (A +  # why\n  B)\n   # stray\ny = A \\\n @ B\n",
        "for i in range(3):\n  for j in range(1, n, 2):\n\n      x += A[i, j]\n  y = x\nx",
        "for i in range(3): x += A; y = x\ny",
        "for i in range(3):\r\n\tx += A\r\nx\r\n",
        "λ * x̂ + 行列 + format + inner + Nonesuch",
    ],
)
def test_programs_mean_what_they_do_in_python(source):
    assert parse(source) == from_python(ast.parse(source).body)


@pytest.mark.parametrize(
    ("source", "same"),
    [
        ("np.linalg.inv(A)", "inv(A)"),
        ("scipy.linalg.solve(A, b) + jnp.exp(x) + torch.trace(A)", "solve(A, b) + exp(x) + trace(A)"),
        ("(A @ B).T.sum(axis=0)", "sum((A @ B).T, axis=0)"),
        ("np.sum(axis=0)", "sum(np, axis=0)"),
        ("x[:, np.newaxis]", "x[:, None]"),
        ("\n    x = A\n    x\n    ", "x = A\nx"),
    ],
)
def test_other_spellings(source, same):
    assert parse(source) == parse(same)


@pytest.mark.parametrize("name", ["lambda", "on", "no", "if", "range", "np"])
def test_ordinary_names(name):
    assert parse_expression(text(f"{name} * 2")).left == tree.Name(name, offset=0)


def test_offsets():
    (assign,) = parse("x += np.inv(A)[0] @ B.T")
    product = assign.value.right
    offsets = [assign.value, product.left.value, product.left, product, product.right]
    assert [node.offset for node in offsets] == [2, 8, 14, 18, 22]


@pytest.mark.parametrize(
    ("source", "line", "column", "said"),
    [
        ("(A' @ B) @ C'", 1, 3, "A.T"),
        ("A^T", 1, 2, "A.T"),
        ("A^-1", 1, 2, "inv(A)"),
        ("A⁻¹", 1, 2, "inv(A)"),
        ("A^2", 1, 2, "A ** 2"),
        ("A \\ b", 1, 3, "solve(A, b)"),
        ("A .* B", 1, 4, "leave out the dot"),
        ("A × B", 1, 3, "multiplication sign"),
        ("A\u00a0+ B", 1, 2, "no-break space"),
        ("A[i] = x", 1, 2, "arrays never change"),
        ("A[i] += x", 1, 2, "arrays never change"),
        ("A + B = C", 1, 3, "only a name"),
        ("x = A\ny = inv(A @ (B)\nz = y", 2, 8, "'(' is never closed"),
        ("A)", 1, 2, "no opening bracket"),
        ("A[0)", 1, 4, "does not match"),
        ("2A", 1, 2, "missing operator between '2' and 'A'"),
        ("(A)(B + C) (D)", 1, 12, "missing operator before '('"),
        ("A @", 1, 3, "expected a value after '@'"),
        ("A @ * B", 1, 5, "expected a value after '@'"),
        ("A\n@ B", 2, 1, "parentheses"),
        ("A, B", 1, 2, "outputs"),
        ("a = b = c", 1, 7, "assigns once"),
        ("return A", 1, 1, "'return' is not part"),
        ("x = A\n  y = B", 2, 3, "indented"),
        ("for i in range(2):\n    x = A\n  y = B", 3, 3, "matches no line"),
        ("for i in range(2):\nx = A", 1, 1, "no body"),
        ("for i in range(2)\n  x = A", 1, 18, "range(k):"),
        ("for i in A:\n  x = A", 1, 10, "only run over range"),
        ("for i in range():\n  x = A", 1, 10, "range takes"),
        ("f(a=1, a=2)", 1, 8, "given twice"),
        ("f(a=1, b)", 1, 8, "follows a keyword"),
        ("f('U8)", 1, 3, "string is never closed"),
        ("010", 1, 1, "leading zeros"),
        ("1e999", 1, 1, "too large"),
        ("2j", 1, 2, "complex"),
        ("scipy.linalg.cholesky(A)", 1, 14, "upper factor"),
        ("# only a comment", 1, 1, "empty"),
    ],
)
def test_fault(source, line, column, said):
    (fault,) = faults(source)
    assert places([fault]) == [(line, column)]
    assert said in f"{fault.message} {fault.help}"


def test_each_faulty_line_is_reported():
    source = "x = A'\nfor i in range(2)\n  y = x x\n  z = y\nz +"
    assert places(faults(source)) == [(1, 6), (2, 18), (3, 9), (5, 3)]


@pytest.mark.parametrize(("first_line", "place"), [("x = A", (6, 3)), ("x = A  # note", (5, 10))])
def test_statements_that_yaml_folds_into_one_line(tmp_path, first_line, place):
    path = tmp_path / "folded.yaml"
    path.write_text(f"kind: expression\nname: F\noperands: {{A: [2]}}\nexpression: >\n  {first_line}\n  y = x\n")
    with pytest.raises(SpecError, match="YAML joins") as caught:
        parse_program(load_spec(path).expression)
    assert places(caught.value.faults) == [place]


@pytest.mark.parametrize("source", ["n = 1", "n; m", "n\nm", ""])
def test_a_dimension_is_one_expression(source):
    with pytest.raises(SpecError):
        parse_expression(text(source))


@pytest.mark.parametrize("operator", ["+", "@"])
def test_long_chains(operator):
    node, terms = parse_expression(text(operator.join(["A.T"] * 1000))), 1
    while isinstance(node, tree.Binary):
        node, terms = node.left, terms + 1
    assert terms == 1000


@pytest.mark.parametrize(
    ("nest", "limit"),
    [
        (lambda depth: "(" * depth + "A" + ")" * depth, 100),
        (lambda depth: "inv(" * depth + "A" + ")" * depth, 100),
        (lambda depth: "-" * depth + "A", 100),
        (lambda depth: "A" + ".T" * depth, 100),
        (lambda depth: "A" + " ** A" * depth, 100),
        (
            lambda depth: "".join(" " * i + "for i in range(2):\n" for i in range(depth)) + " " * depth + "A",
            16,
        ),
    ],
)
def test_nesting_limit(nest, limit):
    assert len(parse(nest(limit))) == 1
    for depth in (limit + 1, 1500):
        (fault,) = faults(nest(depth))
        assert f"nested more than {limit} deep" in fault.message


PIECES = [
    *"Ax1()[],:;=+-*@.'\"#\\^\n\r\t é²",
    "for ",
    " in ",
    "range(2)",
    "**",
    "+=",
    "\n  ",
    "None",
    "np.",
    "e",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=1), max_size=14).map("".join))
def test_any_text_gives_a_tree_or_a_spec_error(source):
    with suppress(SpecError):
        assert isinstance(parse_expression(text(source)), tree.Expression)
    try:
        assert parse(source)
    except SpecError as error:
        assert str(error).startswith("formula:")
