"""What each rule's outputs depend on, beside the generated files that it reads.

Snakemake misses an edit to an imported module, new content under an old date, and a tampered output. So
staleness is decided here, by content, and the rules, the jobs and `tab verify` all ask this one place.
"""

from __future__ import annotations

import importlib.metadata
from collections.abc import Callable
from dataclasses import dataclass

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.settings import Settings
from ascendbench.store.digests import (
    code_digest,
    config_digest,
    corpus_digest,
    library_versions,
    task_digest,
)
from ascendbench.submissions.claims import enclosures_digest
from ascendbench.submissions.configured import Submission

Recipe = dict[str, str]
SCRIPTS = paths.ROOT / "workflow_scripts"


@dataclass
class Recipes:
    """Each public method is named after a rule and its script, and takes the rule's wildcards."""

    settings: Settings
    submissions: dict[str, Submission]

    def __call__(self, rule: str, wildcards: dict[str, str]) -> Recipe | None:
        method: Callable[..., Recipe] | None = getattr(self, rule, None)
        try:
            return method and {"code": code_digest(SCRIPTS / f"{rule}.py"), **method(**wildcards)}
        except (KeyError, TypeError, OSError):
            # A record of a submission or a task that is gone, or of another release's rule.
            return None

    def install_toolchain(self) -> Recipe:
        return {"toolchain": config_digest("toolchain.yaml")}

    def download_archive(self, archive: str) -> Recipe:
        return {"pins": config_digest("upstream.yaml")}

    def vendor_kernel(self, task: str) -> Recipe:
        return {"task": file_digest(paths.TASKS / task / "task.yaml")}

    def _strictness(self) -> Recipe:
        return {
            "tolerances": config_digest("tolerances.yaml"),
            "secret": self.settings.secret_id(),
            "hidden_cases": str(self.settings.hidden_cases),
        }

    def _judging(self, task: str) -> Recipe:
        return {"task": task_digest(task), **self._strictness(), **library_versions()}

    def check_oracle(self, task: str) -> Recipe:
        return {**self._judging(task), "triton": importlib.metadata.version("triton")}

    def write_contract(self, task: str) -> Recipe:
        return {**self.vendor_kernel(task), "tolerances": config_digest("tolerances.yaml")}

    def index_corpus(self) -> Recipe:
        return {"tasks": digest(*(task + task_digest(task) for task in self.settings.selected_tasks()))}

    def audit_task(self, task: str) -> Recipe:
        reasons = (file_digest(path) for path in (paths.TASKS / task).glob("equivalent_*.yaml"))
        return {
            **self.check_oracle(task),
            "audit": self.settings.audit.model_dump_json(),
            "equivalents": digest(*reasons),
        }

    def total_audit(self) -> Recipe:
        return self.index_corpus()

    def _on_chip(self) -> Recipe:
        return {"soc": self.settings.soc, "toolchain": config_digest("toolchain.yaml", "chips.yaml")}

    def grade_port(self, submission: str, port: str) -> Recipe:
        solution = self.submissions[submission].ports[port]
        return {
            "solution": file_digest(solution.path),
            **self._judging(solution.task_id),
            **self._on_chip(),
            "limits": self.settings.limits.model_dump_json(),
            "require_full_isolation": str(self.settings.require_full_isolation),
        }

    def try_upstream(self, task: str) -> Recipe:
        return {**self._judging(task), **self._on_chip(), "limits": self.settings.limits.model_dump_json()}

    def total_survival(self) -> Recipe:
        return {**self.index_corpus(), "corpus": corpus_digest(), **self._on_chip()}

    def write_report(self) -> Recipe:
        pages = (paths.PACKAGE / "reporting" / "templates").iterdir()
        return {
            "pages": code_digest(*pages),
            "corpus": corpus_digest(),
            "tolerances": config_digest("tolerances.yaml"),
        }

    def profile_port(self, submission: str, port: str) -> Recipe:
        device = self.settings.device
        scheduling = {"job_minutes", "cores", "memory_mib", "gres", "retries"}
        return {
            **self.grade_port(submission, port),
            # The partition and the environment stand for the node's chip and software.
            "device": device.model_dump_json(exclude={*scheduling, "environment"}),
            "environment": device.environment_digest(),
        }

    def prefilter_port(self, submission: str, port: str) -> Recipe:
        return {
            **self.grade_port(submission, port),
            "top": str(self.settings.tuning.top),
            "cost_model": digest(self.settings.tuning.models_id(), config_digest("cost.yaml", "l0.yaml")),
        }

    def score_submission(self, submission: str) -> Recipe:
        ports = self.submissions[submission].selected(self.settings.tasks)
        return {
            "ports": digest(*ports),
            "enclosures": enclosures_digest(self.submissions[submission]),
            "corpus": corpus_digest(),
            **self._strictness(),
            **self._on_chip(),
        }
