"""The review page: one HTML file that needs no server and no network."""

from synomap.report.page import to_html

__all__ = ["to_html"]
