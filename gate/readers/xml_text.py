"""XML as a stream of events, with no entity expanded."""

from collections.abc import Callable
from xml.parsers import expat

from gate.base.limits import MAX_NESTING
from gate.base.problems import UnreadableError
from gate.readers.table import too_deep

Attributes = dict[str, str]


def walk(
    data: bytes, on_element: Callable[[list[str], Attributes], None], on_text: Callable[[list[str], str], None] | None
) -> None:
    """Each callback gets the names of the open elements, outermost first and without their prefixes."""
    path: list[str] = []

    def start(name: str, attributes: Attributes) -> None:
        path.append(name.rpartition(":")[2])
        if len(path) > MAX_NESTING:
            raise too_deep()
        on_element(path, attributes)

    def refuse_doctype(*_: object) -> None:
        raise UnreadableError("its XML has a DOCTYPE, which can define entities", "Remove the <!DOCTYPE ...> part.")

    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    if on_text:
        parser.CharacterDataHandler = lambda text: on_text(path, text)
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise UnreadableError(f"it is not valid XML ({error})", "It may be cut off. Export it again.") from None
