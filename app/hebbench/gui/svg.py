"""Making Qt's SVG read the same in any viewer."""

import re

from PySide6.QtCore import QBuffer

_FAMILY = re.compile(r'(<[^<>]*\sfont-family=")([^"]*)"')
_FALLBACKS = "'DejaVu Sans', 'Helvetica Neue', 'Segoe UI', Arial, sans-serif"


def portable_svg(written: QBuffer) -> str:
    """Qt names one font, which may be an alias that only Qt knows."""

    def with_fallbacks(found: re.Match[str]) -> str:
        is_alias = found[2] in ("", "Sans Serif") or found[2].startswith(".")
        own = "" if is_alias else f"'{found[2]}', "
        return f'{found[1]}{own}{_FALLBACKS}"'

    return _FAMILY.sub(with_fallbacks, bytes(written.data().data()).decode())
