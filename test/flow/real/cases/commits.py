"""What flowrules adds to the agent's own commits, when no rule concerns them. For `make bench`.

A commit's time is the sum of the server's times for its statements. That leaves out the agent and
the round trips, either of which would lower the ratio. A run with --stock shows the noise.
"""

import re
from collections import defaultdict
from statistics import median

from rig import check, equal, quiet, show, specs, succeeds, twin_case
from rig.plane.sources import Table
from scenes.orders import EXCLUDE, ORDER, REQUIRE, SOURCE, WAREHOUSE, capture_tables, data, reader

GOAL = 1.05
PHASES = 20
WARM_UP, TURNS = 12, 25  # in each phase

LOGGED = re.compile(r"\[(\d+)\] LOG:  duration: ([\d.]+) ms  \w+[^:]*: (.*(?:\n\t.*)*)")
KINDS = {  # the first of these that a commit has among its statements tells its kind
    "update publications": "publication",
    "insert into publication_specs": "new inferred schema",
    "flow_type = 'capture'": "touch of a capture",
    "insert into live_specs": "touch",
}


def in_use(world):
    """WAREHOUSE has five bindings. Another task has been through a reset, and a Test of one."""
    world.sql("drop schema rig cascade")  # the record of commits would be in every figure
    user = world.tenant()
    tables = dict.fromkeys(["orders", "t1", "t2", "t3", "t4", "held", "tested"], Table())
    *ordinary, held, tested = capture_tables(world, user, tables)
    for name in (*ordinary, held, tested):
        data(world, collection=name)
    require = {} if world.stock else REQUIRE  # a stock host would refuse the reset
    other = [specs.reads(name, require=require, exclude=EXCLUDE) for name in (held, tested)]
    for task, bindings in {WAREHOUSE: map(reader, ordinary), "acme/other": other}.items():
        succeeds(user.publish({task: specs.materialization(*bindings)}), "set-up: a reader")
        quiet(world)
    succeeds(user.reset_draft(held, capture=SOURCE).publish(), "set-up: the reset")
    quiet(world)
    succeeds(user.reset_draft(tested, capture=SOURCE).dry_run(), "set-up: the test")
    for table in ("_holds", "_lifts"):  # an empty one would be quicker to search
        empty = world.operate(f"select 1 where not exists (select from flowrules.{table})")
        check(not empty, f"set-up: {table} is empty")
    return user


def begin_phase(world, has_triggers):
    """Without its triggers, flowrules has no part in a commit. detach() would end the holds too."""
    for name, table in world.operate("select name, host_table from flowrules._wanted_triggers"):
        world.sql(f"drop trigger if exists {name} on {table}")
    if has_triggers:
        world.operate("select flowrules.attach()")
    world.sql("vacuum analyze")
    world.restart_agent(controller_jobs=1)  # so that two commits do not compete for a core


def commits_in(log):
    """Yields the kind and the milliseconds of each commit that the server has logged."""
    text, total = defaultdict[str, str](str), defaultdict[str, float](float)
    for backend, milliseconds, statement in LOGGED.findall(log):
        if statement.startswith("BEGIN"):
            text[backend], total[backend] = "", 0
        text[backend] += statement
        total[backend] += float(milliseconds)
        if statement.startswith("COMMIT") and "insert into live_specs" in text[backend]:
            yield next(KINDS[sign] for sign in KINDS if sign in text[backend]), total[backend]


def time_turn(world, user):
    """Saves an edit, and reports a schema, which has both tasks touched. Times each commit."""
    log, live = world.server_log.from_now(), user.live(WAREHOUSE)
    model = live.model
    edit = specs.config(model)["edit"] = specs.config(model).get("edit", 0) + 1
    succeeds(user.draft({WAREHOUSE: model}, live.last_pub_id).publish(), "an edit")
    world.settle()
    data(world, ORDER, ORDER | {"note": "y" if edit % 2 else None})
    return dict(commits_in(log.read()))


@twin_case
def ordinary_commits_are_left_alone(world, twin):
    """The hosts take turns. Two stock ones can differ by 5%, so they also swap roles each phase."""
    twin.install()
    hosts = [(world, in_use(world)), (twin, in_use(twin))]
    events = "select count(*) from flowrules.events where catalog_name is not null"
    earlier_events = [world.operate(events), twin.operate(events)]

    turns = []
    world.sql("alter system set log_min_duration_statement = 0")
    world.sql("alter system set log_parameter_max_length = 0")
    world.sql("select pg_reload_conf()")
    try:
        for _ in range(PHASES):
            hosts.reverse()
            begin_phase(hosts[0][0], has_triggers=False)
            begin_phase(hosts[1][0], has_triggers=True)
            phase = [[time_turn(*host) for host in hosts] for _ in range(WARM_UP + TURNS)]
            turns += phase[WARM_UP:]
    finally:
        world.sql("alter system reset all")
        world.sql("select pg_reload_conf()")

    for kind in KINDS.values():
        pairs = [
            (stock[kind], ours[kind]) for stock, ours in turns if kind in stock and kind in ours
        ]
        baseline = median(stock for stock, _ in pairs)
        ratio = median(ours / stock for stock, ours in pairs)
        met = "yes" if ratio <= GOAL else "NO"
        show(f"Commit: {kind}", f"stock {baseline:.2f} ms, ratio {ratio:.3f}, goal met: {met}")
    later_events = [world.operate(events), twin.operate(events)]
    equal(later_events, earlier_events, "what flowrules did about ordinary work")
