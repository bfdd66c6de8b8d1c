import shutil

import pytest
from made_up_results import inconclusive, passed, rejected, score_of, timed
from playwright.sync_api import sync_playwright

from ascendbench.common.files import write_atomic
from ascendbench.corpus.listing import entries
from ascendbench.corpus.suites import suite
from ascendbench.manifest import SolutionManifest
from ascendbench.reporting.results import Port, Results, Run
from ascendbench.reporting.site import pages
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse
from ascendbench.schemas.prediction import Accuracy, CasePrediction, LineShare
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.shortlist import CaseShortlist, Entry, Prefilter
from ascendbench.schemas.survival import Survival, SurvivalByRelease, TaskSurvival
from ascendbench.schemas.verdict import KernelResult
from ascendbench.scoring.submitted import Submitted

NORM, SILU, GATHER = "L1_12_rms_norm", "L2_04_silu_and_mul", "L1_05_gather_block_tables"
BMM = "L2_20_bmm"
NORM_WORK = CaseWork(vector_flops=175_000_000, cube_flops=0, bytes_read=175_000_000, bytes_written=0)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def markup():
    """Ordinary text in a kernel's messages, which a page must show as it is."""
    return "\"'><b id=unescaped>a < b && c</b>"


@pytest.fixture(scope="package")
def results(markup):
    catalogue = entries(suite("core").tasks)

    def run(name, *samples, claim=None, **basis):
        score = score_of(*samples, name=name, catalogue=catalogue, **basis)
        ports = [Port(name, sample, source=f"import triton\n\nx = 1  # {markup}\n") for sample in samples]
        manifest = SolutionManifest(task_id=NORM, submitter=markup)
        return Run(name, score, ports, Submitted(self_reported=claim, manifests={NORM: manifest}))

    faulty = rejected(NORM)
    faulty.verdict.findings = [
        Finding(
            kind="slow",
            severity="warning",
            message="`x` with {'BLOCK': 64, 'EVEN': True}",
            file="solution.py",
            line=1,
        ),
        Finding(kind="out_of_bounds", message=markup, file="solution.py", line=3),
        Finding(kind="elsewhere", message="past the end", file="solution.py", line=99),
    ]
    tuned = passed(NORM, [timed(200, configs=[{"BLOCK": 64}], flags=["high_variance"])], 400, work=NORM_WORK)
    use = {"UB": BufferUse(used_bytes=49152, capacity_bytes=196608)}
    tuned.verdict.kernels = [
        KernelResult(
            name=markup,
            constexprs={"BLOCK": 64},
            options={},
            cases=["a"],
            compiles=True,
            buffers=use,
            multibuffer_given_up=False,
        )
    ]
    hot = [LineShare(file="solution.py", line=3, us=150, limit="mte2")]
    tuned.verdict.predictions = [
        CasePrediction(
            case="case_0",
            predicted_us=250,
            roofline_us=100,
            predicted_efficiency=0.4,
            bottleneck="mte2",
            family="reduction",
            known_error=Accuracy(median_factor=1.1, worst_factor=1.7, points=9),
            lines=hot,
        )
    ]
    attempts = [rejected(BMM, name=name) for name in "abc"]
    for sample, kind in zip(attempts, ["compile_error", "race", "race"], strict=True):
        sample.verdict.findings[0].kind = kind
    outdated = score_of(passed(NORM), catalogue=catalogue, corpus="older")
    runs = [
        run("slow", passed(NORM, 1000), passed(SILU), claim=score_of(passed(NORM, 1), catalogue=catalogue)),
        run("fast", tuned, passed(SILU, 125), passed(GATHER, 500)),
        run(
            markup,
            faulty,
            passed(SILU, 7, backend="gpu", proxy=True, chip="NVIDIA H100"),
            *attempts,
            inconclusive(GATHER),
            claim=outdated,
        ),
    ]
    runs[1].score.tasks[11].upstream_predicted_efficiency = 0.25
    shortlist = CaseShortlist(case="case_0", entries=[Entry(configs=[{"BLOCK": 64}], predicted_us=123.4)])
    runs[1].ports[0].prefilter = Prefilter(
        task_id=NORM, soc="Ascend910B2", solution_sha256="s", cases=[shortlist]
    )
    fates = [
        TaskSurvival(
            task_id=task, outcome=outcome, first_obstacle=cause, obstacles=[], cases=9, cases_survived=0
        )
        for task, outcome, cause in [(NORM, "passed", None), (SILU, "rejected", "overflow")]
    ]
    contract = f"# Title\n\n## Semantics\n\n{markup} ![picture](picture.png)\n"
    later = [
        fates[0].model_copy(update={"task_id": task, "release": "3.6", "emulated": True})
        for task in (NORM, SILU)
    ]
    by_release = SurvivalByRelease.of("Ascend910B2", fates + later)
    return Results(runs, Survival.of("Ascend910B2", fates), {SILU: contract}, by_release)


@pytest.fixture(scope="package")
def site(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for name, text in pages(results):
        write_atomic(folder / name, text)
    return folder


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running meanwhile, and other modules need to start their own."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("The report's browser tests need chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, site):
    """Opens a page from disk, offline. It must load nothing from outside the site, and log no error."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(site.as_uri()) or faults.append(request.url))

    def open_page(name):
        page.goto(f"{site.as_uri()}/{name}")
        return page

    yield open_page
    page.close()
    assert faults == []
