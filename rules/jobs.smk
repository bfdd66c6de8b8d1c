# What a rule depends on, as inputs and params, and how its script is told.
from ascendbench.provenance import recipes
from ascendbench.provenance.recipes import SCRIPTS, code, libraries
from ascendbench.settings import GRADING_CONFIGS, GRADING_SETTINGS
from ascendbench.store.digests import config_digest, task_digest, task_files

PYTHON = sys.executable


def named(path):
    """From the working folder where it can be, so that moving a checkout changes no input."""
    path = Path(path).absolute()
    return str(
        path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    )


def sources(*files):
    """Inputs that no rule makes. Their hashes are params. Snakemake would take braces for a wildcard."""
    return [ancient(name) for name in map(named, files) if "{" not in name]


def configs(*names):
    return sources(*(paths.CONFIG / name for name in names))


def task_of(wildcards):
    return wildcards.get("task") or wildcards["port"].partition("/")[0]


@functools.cache
def sources_of_task(task):
    return sources(*task_files(paths.TASKS / task))


@functools.cache
def hash_of_task(task):
    return task_digest(paths.TASKS / task)


def task_sources(wildcards):
    return sources_of_task(task_of(wildcards))


def task_hash(wildcards):
    return hash_of_task(task_of(wildcards))


def origin_of(wildcards):
    """Named to the script even where its path cannot be an input."""
    return str(SUBMISSIONS[wildcards["submission"]].origin.absolute())


def port_file(wildcards):
    """Its `solution.py`, or the file that holds it."""
    submission = SUBMISSIONS[wildcards["submission"]]
    if submission.is_one_file:
        return submission.origin
    return submission.ports[wildcards["port"]].path


def solution(wildcards):
    return sources(port_file(wildcards))


def solution_hash(wildcards):
    submission = SUBMISSIONS[wildcards["submission"]]
    return submission.digest(submission.ports[wildcards["port"]].path)


def settings(*names):
    return recipes.chosen(SETTINGS, *names)


def job_of(name, **more_inputs):
    """Hands the rule's files and params to its script, as JSON (see provenance/job.py).

    A param that is worked out from `input` is never a reason to redo a job.
    """

    def listed(files):
        return {
            key: [item] if isinstance(item, str) else list(item) for key, item in files
        }

    def job(wildcards, input, output, threads):
        params = {
            key: value(wildcards) if callable(value) else value
            for key, value in getattr(rules, name).params.items()
            if key != "job"
        }
        more = ((key, function(wildcards)) for key, function in more_inputs.items())
        return json.dumps(
            {
                "rule": name,
                "wildcards": dict(wildcards.items()),
                "inputs": listed(input.items()) | listed(more),
                "outputs": listed(output.items()),
                "params": params,
                "settings": DUMPED_SETTINGS,
                "threads": threads,
            }
        )

    return job


def port_job_of(name, **more_inputs):
    """The port is named to the script even where its path cannot be an input."""
    solution = lambda wildcards: str(port_file(wildcards).absolute())
    return job_of(name, solution=solution, **more_inputs)


DUMPED_SETTINGS = SETTINGS.model_dump(mode="json")
# Each rule runs the script of its own name. Jobs run side by side, so torch gets one thread in each.
RUN_SCRIPT = (
    "OMP_NUM_THREADS=1 {PYTHON:q} {SCRIPTS:q}/{rule}.py <<< {params.job:q} 2> {log:q}"
)
