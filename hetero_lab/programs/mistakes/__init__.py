"""Mistakes in host code that every API allows. A door finds the facts, and gives its own words."""

from hetero_lab.core.findings import Evidence, Finding, Severity
from hetero_lab.runtime.history import CallSite

Row = tuple[str, CallSite | None]
"""What happened, and where."""


def finding(kind: str, severity: Severity, title: str, *rows: Row, advice: str = "") -> Finding:
    """It lies where its first row does."""
    evidence = tuple(
        Evidence(text, site.location, site.code) if site else Evidence(text) for text, site in rows
    )
    return Finding(kind, severity, title, evidence[0].location, evidence, advice)
