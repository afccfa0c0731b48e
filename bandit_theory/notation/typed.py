"""Reads the typed terms of the plain notation: sequences, probabilities, expectations, vectors."""

from __future__ import annotations

from collections.abc import Callable, Collection

from .parser import Parser, is_event
from .ranges import BEST_POINT
from .sizes import check_size, exact_value
from .tokens import FormulaToken
from .tree import (
    QUANTIFIERS,
    Aggregate,
    Binder,
    Call,
    Compound,
    Connective,
    Expectation,
    Expr,
    Indexed,
    Indicator,
    Linear,
    LinearOperation,
    Over,
    Probability,
    Variable,
)

_CLOSING = {"(": ")", "[": "]"}
_AGGREGATES = {aggregate.value.replace(" ", ""): aggregate for aggregate in Aggregate}
_BEST_POINTS = {"argmin": (Aggregate.INF, "Inf"), "argmax": (Aggregate.SUP, "Sup")}
_LINEAR_FORMS = {
    "inner": ("x, y",),
    "norm": ("x", "x, V"),
    "transpose": ("x",),
    "det": ("V",),
    "trace": ("V",),
    "semidefinite": ("A, B",),
    "definite": ("A, B",),
    "identity": ("",),
}


def parse_term(text: str, functions: Collection[str] = ()) -> Expr:
    """Read a formula or an event. A chain such as `a < b <= c` is the conjunction of its links."""
    parser = TypedParser(text, functions)
    term = parser.event()
    parser.finish()
    check_size(term)
    return term


class TypedParser(Parser):
    def _range(self, operator: str, form: str = "(x, a, b)") -> tuple[str, tuple[Expr, ...]]:
        """The prover of steps takes each limit of a sum for an integer, so one that is not is refused."""
        start = self.token
        variable, limits = super()._range(operator, form)
        if operator in ("Sum", "Product") and any((exact_value(end) or 0) % 1 for end in limits):
            raise self.error(f"A limit of {operator} is no integer", "Use floor(...) or ceiling(...).", start)
        return variable, limits

    def _atom(self) -> Expr:
        name, opening = self.token, self.ahead().text
        if name.kind != "name" or opening not in _CLOSING:
            return super()._atom()
        if name.text == "E" or (name.text in ("P", "Pr") and opening == "("):
            self.position += 2
            return self._random(name, _CLOSING[opening])
        if opening == "(":
            return super()._atom()
        self.position += 2
        indices = self._numbers(*self.listed(self.expression, "]"))
        if not indices:
            raise self.error("An index is missing", f"Write {name.text}[t].", name)
        if self.token.text == "[":
            raise self.error("Unexpected '['", f"Write {name.text}[i, t] for two indices.")
        return Indexed(name.text, indices)

    def _random(self, name: FormulaToken, closing: str) -> Expr:
        if name.text == "E":
            (inner,) = self._numbers(self.event())
        else:
            events = self._separated(self._condition)
            inner = events[0] if len(events) == 1 else Compound(Connective.AND, events)
        given = self._separated(self.event) if self.accept("|") else ()
        measure = self._separated(self.expression) if self.accept(";") else ()
        self.expect(closing, "Write P(A), P(A | B), E[X] or E[X | F], and Abs(x) for |x|.")
        return (Expectation if name.text == "E" else Probability)(inner, given, measure)

    def _separated(self, item: Callable[[], Expr]) -> tuple[Expr, ...]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return tuple(items)

    def _application(self, token: FormulaToken) -> Expr:
        name = token.text.lower()
        if name == "indicator":
            event = self._condition()
            self.expect(")", "Write Indicator(X > 1 and Y > 1).")
            return Indicator(event)
        if name in _LINEAR_FORMS:
            args = self._numbers(*self.listed(self.expression, ")"))
            if len(args) not in [len(form.split()) for form in _LINEAR_FORMS[name]]:
                forms = " or ".join(f"{name}({form})" for form in _LINEAR_FORMS[name])
                raise self.error(f"{name} is given {len(args)} arguments", f"Write {forms}.", token)
            return Linear(LinearOperation(name), args)
        if name in _BEST_POINTS:
            return Indexed(BEST_POINT, (self._aggregate(*_BEST_POINTS[name]),))
        if name in _AGGREGATES:
            return self._aggregate(_AGGREGATES[name], name.title().replace("Forall", "ForAll"))
        return super()._application(token)

    def _aggregate(self, aggregate: Aggregate, name: str) -> Expr:
        """`Sum(f for i if condition)`, `Sum(f, (i, a, b))`, or `Max(a, b)`."""
        body = self._condition() if aggregate in QUANTIFIERS else self._numbers(self.expression())[0]
        if self.accept_word("for"):
            remedy = f"Write {name}(f for i if condition)."
            variable = self._bound_variable(remedy)
            conditions = conjuncts(self._condition()) if self.accept_word("if") else ()
            self.expect(")", remedy)
            return Over(aggregate, body, variable, conditions)
        if aggregate == Aggregate.SUM:
            return Binder("Sum", body, *self._range(name))
        is_range = [self.ahead(count).text for count in (0, 1, 3)] == [",", "(", ","]
        if is_range or aggregate not in (Aggregate.MAX, Aggregate.MIN):
            return self._over_a_range(aggregate, body, name)
        if self.token.text != ")":
            self.expect(",", "Separate arguments with commas, and close the bracket with ')'.")
        return Call(name, self._numbers(body, *self.listed(self.expression, ")")))

    def _is_condition(self, node: Expr) -> bool:
        return is_event(node) or isinstance(node, Variable | Indexed)


def conjuncts(event: Expr) -> tuple[Expr, ...]:
    """The parts of an event that are joined by "and", however they are nested."""
    if isinstance(event, Compound) and event.connective == Connective.AND:
        return tuple(inner for part in event.parts for inner in conjuncts(part))
    return (event,)
