"""Passes over a plan that save memory traffic and leave its arithmetic as it is."""

from collections import Counter
from dataclasses import replace

from .kernels import SMALL_FLOPS, Slot
from .plan import Call, Plan, number, reshaped, transposed

_LARGEST_NATIVE_MIRROR = 200


def _shortest_view(call: Call) -> Call:
    """A view of a view is often no view at all."""
    if call.kernel == "reshape":
        return reshaped(call.arguments[0], call.shape)
    return transposed(call.arguments[0]) if call.kernel == "transpose" else call


def fold_into_blas(plan: Plan) -> Plan:
    """Scalars become a kernel's alpha, and a sum becomes its beta·c."""
    old_uses, uses = plan.uses(), Counter[Call]()

    def change(old: Call, call: Call) -> Call:
        call = _folded(call, uses) or _shortest_view(call)
        uses[call] = max(uses[call], old_uses[old])
        return call

    return plan.rebuilt(change)


def _core(call: Call, uses: Counter[Call]) -> tuple[Call, list[Call]] | None:
    """The BLAS call behind some views, outermost first, if nothing else uses any of them."""
    views = []
    while call.kernel in ("transpose", "reshape", "mirror") and uses[call] <= 1:
        views.append(call)
        call = call.arguments[0]
    return (call, views) if call.traits.scales and uses[call] <= 1 else None


def _through(views: list[Call], call: Call) -> Call:
    for view in reversed(views):
        call = replace(view, arguments=(call,))
    return call


def _times(scalar: Call, other: Call | None) -> Call:
    if other is None:
        return scalar
    if scalar.kernel == other.kernel == "number":
        return number(scalar.options["value"] * other.options["value"])
    return Call("multiply", (scalar, other), ())


def _multiple(call: Call) -> tuple[Call, Call] | None:
    match call:
        case Call("negative", (body,)) if body.shape:
            return number(-1), body
        case Call("multiply", (scalar, body)) if body.shape and not scalar.shape:
            return scalar, body
    return None


def _folded(call: Call, uses: Counter[Call]) -> Call | None:
    if (multiple := _multiple(call)) and (found := _core(multiple[1], uses)):
        core, views = found
        if "c" in core.keywords and not core.traits.scales_c:
            return None
        scaled = ("alpha", "beta") if "c" in core.keywords else ("alpha",)
        keywords = core.keywords | {key: _times(multiple[0], core.keywords.get(key)) for key in scaled}
        return _through(views, replace(core, keywords=keywords))
    if call.kernel not in ("add", "subtract", "axpy") or "symmetric" not in call.options:
        return None
    total, summand = call.arguments[:2]
    if not (found := _core(summand, uses)):
        return None
    core, views = found
    if not core.traits.accumulates or "c" in core.keywords or total.shape != summand.shape:
        return None
    if core.traits.writes_triangle and not call.options["symmetric"]:
        return None
    keywords = dict(core.keywords)
    if call.kernel != "add":
        keywords["alpha"] = _times(call.arguments[2] if call.kernel == "axpy" else number(-1), keywords.get("alpha"))
    if uses[total] <= 1 and (multiple := _multiple(total)) and core.traits.scales_c:
        keywords["beta"], total = multiple
    for view in views:
        if view.kernel != "mirror":
            total = transposed(total) if view.kernel == "transpose" else reshaped(total, view.arguments[0].shape)
    return _through(views, replace(core, keywords={"c": total} | keywords))


# Each triangle of their result depends only on the same triangle of their matrix arguments.
_TRIANGLE_WISE = ("add", "subtract", "axpy", "multiply", "negative", "add_diagonal")


def _reads_both_triangles(call: Call, slot: Slot, source: Call, is_read_whole: bool) -> bool:
    if source.owner.kernel == "potrf":
        if call.kernel == "transpose":
            return is_read_whole
        as_triangle = "lower" in call.options or call.kernel in ("potri", "diagonal")
        return not (as_triangle and slot in call.traits.reads_triangle)
    if call.kernel in _TRIANGLE_WISE:
        return is_read_whole
    # A triangular kernel may want the upper half.
    return slot not in call.traits.reads_triangle or "lower" in call.options


def skip_unread_triangles(plan: Plan) -> Plan:
    """Mirror a symmetric result, or clear a Cholesky factor's other half, only if something reads it."""
    whole = set(plan.outputs)
    for call in reversed(plan.calls):
        whole.update(each for slot, each in call.slots() if _reads_both_triangles(call, slot, each, call in whole))

    def change(old: Call, call: Call) -> Call:
        if old in whole:
            # An outer product is quicker written whole than as one triangle and its mirror image.
            match call:
                case Call("mirror", (Call("syr", (vector,), keywords=keywords),)) if "c" not in keywords:
                    return Call("ger", (vector, vector), call.shape, keywords=keywords)
            return call
        if call.kernel == "potrf":
            return replace(call, options=call.options | {"clean": False})
        return call.arguments[0] if call.kernel == "mirror" else call

    return plan.rebuilt(change)


def mirror_natively(plan: Plan) -> Plan:
    """A small symmetric product is computed whole by the framework, whose mirroring is quicker at that size."""
    # With nothing else in the plan, its threads have no other library's to fight with.
    uses, is_alone = plan.uses(), len(plan.steps) == 2

    def change(old: Call, call: Call) -> Call:
        match old:
            case Call("mirror", (Call("syrk", keywords=keywords) as product,)) if not keywords and uses[product] == 1:
                if product.shape[0] <= _LARGEST_NATIVE_MIRROR and (is_alone or product.flops <= SMALL_FLOPS["syrk"]):
                    return replace(call.arguments[0], options={"whole": True})
        return call

    return plan.rebuilt(change) if any(call.kernel == "syrk" for call in plan.calls) else plan


def _flipped(product: Call) -> Call:
    """AB = (BᵀAᵀ)ᵀ"""
    left, right = product.arguments
    return transposed(Call(product.kernel, (transposed(right), transposed(left)), product.shape[::-1]))


def face_products_forward(plan: Plan) -> Plan:
    """A product that is only ever read transposed is computed transposed, which gives it the better layout."""
    uses = plan.uses()
    views = Counter(call.arguments[0] for call in plan.calls if call.kernel == "transpose")
    flip = {call for call, count in views.items() if count == uses[call]}
    for call in plan.calls:
        # So is the S in S·Sᵀ: XLA computes Sᵀ·S about a tenth faster.
        match call:
            case Call("matmul", (left, Call("transpose", (right,)))) if left is right:
                flip.add(left)

    def change(old: Call, call: Call) -> Call:
        return _flipped(call) if old in flip and call.kernel in ("matmul", "gemm") else _shortest_view(call)

    return plan.rebuilt(change)


def avoid_transposed_vector_products(plan: Plan, kept: set[Call]) -> Plan:
    """Mᵀ·x becomes (xᵀ·M)ᵀ, except for the `kept` matrices: XLA copies M to transpose it, 20 times slower."""

    def change(_: Call, call: Call) -> Call:
        if call.kernel == "matmul":
            left, right = call.arguments
            for matrix, vector in ((left, right), (right, left)):
                is_vector = vector.size == left.shape[-1] < matrix.size
                if is_vector and matrix.kernel == "transpose" and matrix.owner not in kept:
                    return _flipped(call)
        return _shortest_view(call)

    return plan.rebuilt(change)
