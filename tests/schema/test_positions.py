import pytest

from specc.schema import Fault, Position, load_spec


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("scalar", "line", "column"),
    [
        ("A @ x", 1, 17),
        ("é😀 @ x  # x", 1, 18),
        ("A\n   @\n\n     x", 4, 6),
        ("'A ''b'' x'", 1, 22),
        ('"A\\t\\u00e9\\"\\n\\x20x"', 1, 31),
        ('"A @ \\\n   x"', 2, 4),
        ('"A\n  @ x"', 2, 5),
        ("|\n  A\n\n    # b\n  @ x\n", 5, 5),
        ("|2- # x\n    A @ x\n", 2, 9),
        (">\n  A\n  @\n     x\n", 4, 6),
        ("&formula !!str # x\n  A @ x", 2, 7),
    ],
)
def test_place_of_a_character(write, newline, scalar, line, column):
    formula = load_spec(write(f"expression: {scalar}".replace("\n", newline))).expression
    position = formula.locate(formula.value.index("x"))
    assert (position.line, position.column) == (line, column)
    assert position.source_line[column - 1] == "x"


def test_places_of_white_space_and_of_the_end(write):
    formula = load_spec(write("expression: |\n  A @\n    x\n")).expression
    places = [formula.locate(offset) for offset in (1, 3, 4, 7, 8)]
    assert [(place.line, place.column) for place in places] == [(2, 4), (2, 6), (3, 3), (3, 6), (3, 6)]


def test_an_alias_points_at_its_anchor(write):
    assert str(load_spec(write("positive: &same A @ x\nexpression: *same")).expression.locate(2)) == "spec.yaml:1:19"


def test_rendering():
    fault = Fault(Position("mine.yaml", 9, 19, "expression: B @ A @ x"), "cause", "fix")
    assert str(fault).splitlines() == [
        "mine.yaml:9:19: cause",
        "  9 | expression: B @ A @ x",
        "    |                   ^",
        "  help: fix",
    ]


@pytest.mark.parametrize(
    ("before", "shown", "indent"),
    [
        ("\ta", " a", 2),
        ("行列", "行列", 4),
        ("x̂", "x̂", 1),
        ("\x1b", "\ufffd", 1),
        ("a" * 500, "…" + "a" * 119, 120),
    ],
    ids=["tab", "wide", "combining", "control", "long"],
)
def test_the_caret_stands_under_its_character(before, shown, indent):
    fault = Fault(Position("f", 1, len(before) + 1, before + "@"), "cause")
    assert str(fault).splitlines()[1:] == [f"  1 | {shown}@", f"    | {' ' * indent}^"]
