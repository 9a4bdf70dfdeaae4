"""Advice on the exceptions that beginners' code raises most often."""

from labcore.locale import Message

# The exception's type name (None for any), a substring of its text, and the advice.
# The first rule that matches applies.
_RULES: tuple[tuple[str | None, str, Message], ...] = (
    (
        None,
        "ellipsis",
        Message(
            "advice_placeholder",
            "It uses something that is still `...`: finish the earlier task first.",
        ),
    ),
    (
        None,
        "broadcast",
        Message(
            "advice_broadcast",
            "The shapes do not fit: print each `.shape`. `+` and `*` work entry by entry; the "
            "matrix product is `@`, and `np.vstack` stacks rows.",
        ),
    ),
    (
        None,
        "matmul",
        Message(
            "advice_matmul",
            "In `A @ B`, A needs as many columns as B has rows: print each `.shape`.",
        ),
    ),
    (
        "NameError",
        "",
        Message(
            "advice_undefined_name",
            "Check the spelling, and that a cell above defines or imports that name: this "
            "notebook does not see the others.",
        ),
    ),
    (
        None,
        "out of bounds",
        Message(
            "advice_index_range",
            "Indices start at 0, and the checks use several numbers of variables.",
        ),
    ),
    (
        "IndexError",
        "",
        Message(
            "advice_index_shape",
            "An array is not of the shape that you index: print its `.shape`. Remember that "
            "`eigh` returns the eigenvalues first, and that `np.delete` needs `axis=0` to keep "
            "a table.",
        ),
    ),
    (
        None,
        "not callable",
        Message(
            "advice_not_callable",
            "Round brackets call a function: index with `[ ]`, and write out every `*`.",
        ),
    ),
    (
        None,
        "stack() takes",
        Message("advice_stack", "The arrays go in one list: `np.vstack([A, B])`."),
    ),
    (
        None,
        "attribute 'upper'",
        Message("advice_eigh", "`np.linalg.eigh` takes one matrix; `scipy.linalg.eigh` takes two."),
    ),
    (
        "LinAlgError",
        "not positive definite",
        Message(
            "advice_positive_definite",
            "`cholesky`, and the second argument of `scipy.linalg.eigh`, need a positive definite "
            "matrix. In the pencil Bv = λAv only A is sure to be one.",
        ),
    ),
    (
        None,
        "bitwise_xor",
        Message(
            "advice_array_power", "A power is `**` in Python, not `^`, and 10⁻⁸ is written `1e-8`."
        ),
    ),
    (None, "for ^", Message("advice_power", "A power is `**` in Python, not `^`.")),
    (None, "attribute 'ln'", Message("advice_logarithm", "The natural logarithm is `np.log`.")),
    (
        None,
        "attribute 'randn'",
        Message("advice_randn", "A generator's normal draws are `rng.standard_normal((n, k))`."),
    ),
    (
        None,
        "as a data type",
        Message(
            "advice_shape_argument", "A shape is one argument, in brackets of its own: `((n, k))`."
        ),
    ),
    (
        None,
        "truth value",
        Message(
            "advice_truth_value",
            "`if` needs one True or False, and this is an array of them: use `np.where`.",
        ),
    ),
)


def find_advice(exception_type: str, exception_text: str) -> Message | None:
    """Return the advice for an exception with this type name and text, or None."""
    for rule_type, substring, advice in _RULES:
        if rule_type in (None, exception_type) and substring in exception_text:
            return advice
    return None
