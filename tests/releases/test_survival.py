from ascendbench.schemas.survival import Obstacle, SurvivalByRelease, TaskSurvival


def fate(task, release, cause=None, cases=("a",)):
    return TaskSurvival(
        task_id=task,
        outcome="rejected" if cause else "passed",
        first_obstacle=cause,
        obstacles=[Obstacle(cause=cause, message="", cases=list(cases))] if cause else [],
        cases=10,
        cases_survived=10 - len(cases) * bool(cause),
        release=release,
        emulated=release != "3.2.0",
    )


def test_the_routes_are_compared_on_what_both_front_ends_accept():
    found = SurvivalByRelease.of(
        "Ascend910B2",
        [
            *(fate("L1_01", release) for release in ("3.2.0", "3.2.1", "3.2.2", "3.6")),
            *(fate("L1_02", "3.2.2", "front_end"), fate("L1_02", "3.6")),
            *(fate("L1_03", "3.2.2", "overflow", "ab"), fate("L1_03", "3.6")),
            *(fate("L1_04", "3.2.2", "grid", "ab"), fate("L1_04", "3.6", "grid", "a")),
        ],
    )
    assert [(each.label, each.totals.survived) for each in found.releases] == [
        ("3.2.0", 1),
        ("3.2.1 (emulated)", 1),
        ("3.2.2 (emulated)", 1),
        ("3.6 (emulated)", 3),
    ]
    routes = found.routes
    assert (routes.kernels, routes.differing, routes.cases, routes.differing_cases) == (3, ["L1_03"], 30, 3)
