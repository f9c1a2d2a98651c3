"""Edits a unit's code and keeps each token on its line, so that messages still point at the right token."""


class Edits:
    """Collects changes to `code`, which `applied` then makes all at once.

    Each change names a span by its offsets in the original code. Spans may nest, and a repeated change counts once.
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self._wraps: dict[tuple[int, int, str, str], None] = {}
        self._replaced: dict[int, tuple[int, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._wraps or self._replaced)

    def wrap(self, start: int, end: int, before: str, after: str) -> None:
        """Puts `before` and `after` around a span. If a span is wrapped twice, the earlier call is the outer one."""
        self._wraps[start, end, before, after] = None

    def replace(self, start: int, end: int, text: str) -> None:
        """Replaces a span with `text`, and keeps its line breaks. No other change may begin or end inside the span."""
        self._replaced[start] = end, text + "\n" * self.code.count("\n", start, end)

    def text(self, start: int, end: int) -> str:
        """Returns a span of the original code as one line."""
        return self.code[start:end].replace("\n", " ")

    def applied(self) -> str:
        """Returns the code with all changes made."""
        # At one offset, spans close from the inside out, then open from the outside in, and then a replacement starts.
        events = [(start, 2, 0, 0, text, end) for start, (end, text) in self._replaced.items()]
        for order, (start, end, before, after) in enumerate(self._wraps):
            events += [(start, 1, -end, order, before, start), (end, 0, -start, -order, after, end)]
        parts, done = [], 0
        for offset, _, _, _, text, end in sorted(events):
            parts += [self.code[done:offset], text]
            done = end
        return "".join([*parts, self.code[done:]])
