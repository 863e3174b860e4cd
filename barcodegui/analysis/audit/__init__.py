"""The problems in a library, worst first."""

from barcodegui.analysis.audit.findings import Audit, Finding, Problem
from barcodegui.analysis.audit.run import audit

__all__ = ["Audit", "Finding", "Problem", "audit"]
