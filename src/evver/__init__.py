"""Decide whether web evidence may be used: is it credible, unreliable, or from a fact-check?"""

import os

from evver.assessment import Assessment, Source
from evver.errors import EvverError
from evver.evidence import Evidence
from evver.policy import Policy
from evver.verifier import FilterResult, Verifier

# onnxruntime sends usage reports to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = ["Assessment", "Evidence", "EvverError", "FilterResult", "Policy", "Source", "Verifier"]
