"""The button that chooses the order of the grid."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from annotator_gui.analysis.ordering import ORDERS, Order
from annotator_gui.dataset.query import QueryError, parse
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import SCROLLING, literal

LONGEST_TITLE = 18


class SortButton(QPushButton):
    def __init__(self, state: AppState) -> None:
        super().__init__("Sort")
        self._state = state
        self.setProperty("role", "menu")
        self.setAccessibleName("Sort order")
        menu = QMenu(self)
        menu.aboutToShow.connect(self._fill)
        self.setMenu(menu)
        state.view.place_changed.connect(self._show_order)

    @property
    def _order(self) -> Order:
        return Order.named(self._state.view.place.sort)

    def _fill(self) -> None:
        def offer(within: QMenu, text: str, wanted: Order, on: bool) -> None:
            action = within.addAction(literal(text), partial(self._use, wanted))
            action.setCheckable(True)
            action.setChecked(on)

        menu, order = self.menu(), self._order
        scored = order.tag if order.by == "score" else None
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for by, title in ORDERS.items():
            if by not in ("score", "field"):
                offer(menu, title, Order(by), order.by == by)
        by_field = menu.addMenu(ORDERS["field"])
        by_field.setStyleSheet(SCROLLING)
        fields, filtered = self._state.fields, self._filtered_tags()
        for source in (*fields.listed(), *(s for s in fields.catalog if s.tag in filtered)):
            wanted = Order("field", source.name)
            offer(by_field, source.name, wanted, replace(order, reverse=False) == wanted)
        by_score = menu.addMenu(ORDERS["score"])
        by_score.setStyleSheet(SCROLLING)
        for tag in sorted(self._state.document.labels.tags, key=str.casefold):
            offer(by_score, tag, Order("score", tag), scored == tag)
        by_score.setEnabled(not by_score.isEmpty())
        for tag in filtered:
            offer(menu, f"Score for {tag}", Order("score", tag), scored == tag)
        menu.addSeparator()
        offer(menu, "Reversed", replace(order, reverse=not order.reverse), order.reverse)

    def _filtered_tags(self) -> list[str]:
        """Those that the filter names are the likeliest to be wanted, so they are nearest."""
        try:
            named = {term.text for term in parse(self._state.view.place.query).terms}
        except QueryError:  # the filter bar says what is wrong with it
            named = set()
        return [tag for tag in self._state.document.labels.tags if tag in named][:3]

    def _use(self, order: Order) -> None:
        view = self._state.view
        view.go(replace(view.place, sort=order.name))
        view.select(view.rows[0] if len(view.rows) else None)

    def _show_order(self) -> None:
        order = self._order
        title = ("Score: " * (order.by == "score") + order.tag)[:LONGEST_TITLE] or ORDERS[order.by]
        chosen = bool(self._state.view.place.sort)
        self.setText(literal(title + " ↑" * order.reverse) if chosen else "Sort")
