"""The review page's script and style, which are the same in every report."""

from importlib.resources import files

_SCRIPTS = (
    *("data", "text", "storage", "decisions", "offers", "export", "search"),
    *("detail", "unmapped", "summary", "reviews", "queue", "controls"),
)


def script() -> str:
    return "\n".join((files(__package__) / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)


def style() -> str:
    return (files(__package__) / "page.css").read_text("utf-8")
