"""Names the numbers that vectors and matrices give: norms, inner products, determinants and traces."""

from __future__ import annotations

from dataclasses import replace

from ...notation.names import plain_name
from ...notation.parser import is_event
from ...notation.text import to_text
from ...notation.tree import Binder, Expr, Indexed, Linear, Over, Variable, map_children, variables
from ..models.symbols import name_of, names_in
from .shapes import Shapes

INNER_PRODUCT = "⟨{}, {}⟩"


class Atoms:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._families: dict[str, str] = {}
        self.symbols: dict[Variable | Indexed, set[str]] = {}
        """Each new number, with the names of the symbols behind it."""

    def named(self, template: str, *parts: Expr) -> Expr:
        """A family with an index for each number in the parts, so that it varies as they do."""
        indices: list[Expr] = []
        names: set[str] = set()

        def blanked(node: Expr, bound: frozenset[str], *, is_index: bool = False) -> Expr:
            is_number = not (isinstance(node, Linear) or self._shapes.occur_in(node) or is_event(node))
            if is_number and not bound & set(variables(node)) and (is_index or names_in(node)):
                indices.append(node)
                return Variable("#")
            names.update({name_of(node)} - bound - {""})
            inner = bound | {node.variable} if isinstance(node, Binder | Over) else bound
            blank = map_children(
                node, lambda child: blanked(child, inner, is_index=isinstance(node, Indexed))
            )
            return replace(blank, name=self._label(blank.name)) if isinstance(blank, Indexed) else blank

        name = template.format(*(to_text(blanked(part, frozenset())) for part in parts))
        atom = Indexed(name, tuple(indices)) if indices else Variable(name)
        self.symbols[atom] = names
        return atom

    def _label(self, family: str) -> str:
        """A name with no # in it, which no other family has."""
        label = plain_name(family) if "#" in family else family
        while self._families.setdefault(label, family) != family:
            label += "_"
        return label


def inner_products(*terms: Expr) -> set[str]:
    return {name for name in names_in(*terms) if name.startswith(INNER_PRODUCT[0])}
