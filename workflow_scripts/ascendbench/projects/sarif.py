"""Findings as SARIF 2.1.0, which code review tools show at their lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ascendbench.about import __version__
from ascendbench.common.files import digest
from ascendbench.projects.kinds import KINDS
from ascendbench.projects.policy import Policy, Ruling

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
Json = dict[str, Any]


def sarif_log(rulings: Sequence[Ruling], faults: Sequence[str], exit_code: int, policy: Policy) -> Json:
    kinds = sorted({ruling.finding.kind for ruling in rulings})
    rules = [{"id": kind, "shortDescription": {"text": KINDS.get(kind, kind)}} for kind in kinds]
    invocation = {
        "executionSuccessful": not faults,
        "exitCode": exit_code,
        "toolExecutionNotifications": [{"level": "error", "message": _message(fault)} for fault in faults],
    }
    run = {
        "tool": {"driver": {"name": "ascendbench", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": [_result(ruling, kinds, policy) for ruling in rulings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(ruling: Ruling, kinds: list[str], policy: Policy) -> Json:
    finding = ruling.finding
    result: Json = {
        "ruleId": finding.kind,
        "ruleIndex": kinds.index(finding.kind),
        "level": finding.severity,
        "message": _message(finding.message),
        "locations": [_location(ruling)] if finding.path else [],
        "partialFingerprints": {"statement/v1": digest(*ruling.identity)},
        "suppressions": [],
    }
    if finding.excuse:
        suppression = {"kind": "inSource" if finding.excuse == "comment" else "external"}
        if finding.reason:
            suppression["justification"] = finding.reason
        result["suppressions"].append(suppression)
    if policy.baseline or policy.knows_all:
        result["baselineState"] = "unchanged" if finding.excuse else "new"
    return result


def _location(ruling: Ruling) -> Json:
    finding = ruling.finding
    place: Json = {"artifactLocation": {"uri": quote(finding.path or ""), "uriBaseId": "%SRCROOT%"}}
    if finding.line:
        place["region"] = {"startLine": finding.line}
    location: Json = {"physicalLocation": place}
    if ruling.statement.function:
        location["logicalLocations"] = [{"fullyQualifiedName": ruling.statement.function, "kind": "function"}]
    return location


def _message(text: str) -> Json:
    """In SARIF, single braces make a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}
