"""What a running shard reports is never lost: its refreshed token, and its failures."""

from rig import case, check, quiet, specs, stock_case
from scenes.lake import LAKE, older_lake
from scenes.orders import (
    IN_A_HOLD,
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    holds,
    in_a_hold,
    pipeline,
    save_unforeseen_return,
)
from scenes.promises import every_build, logged, never_stopped, whole_again


def issue_token(world, user, task):
    world.refresh_token(task, specs.config(user.model(task)) | {"token": "new"})


def has_the_new_token(world, user, task):
    token = specs.config(user.model(task)).get("token")
    check(token == "new", f"the shard's new token was dropped; errors {world.errors()}")


@case
def a_token_is_taken_in_a_hold(world):
    user = in_a_hold(world)
    issue_token(world, user, WAREHOUSE)
    quiet(world)
    has_the_new_token(world, user, WAREHOUSE)
    holds(world, IN_A_HOLD, "after the refresh")
    data(world)
    whole_again(world, user)


def refresh_while_a_schema_comes(world, user, document):
    with world.plane.stall(WAREHOUSE) as reached:
        issue_token(world, user, WAREHOUSE)
        world.until(reached.is_set, "the validation")
        count = world.builds(ORDERS)
        world.infer(ORDERS, document)
        world.until(lambda: world.builds(ORDERS) > count, "the new schema")
    world.elapse(hours=1)
    quiet(world)
    has_the_new_token(world, user, WAREHOUSE)


@case
def a_token_is_taken_though_a_schema_overtakes_it(world):
    """The same race without a hold, which a stock host can run too."""
    refresh_while_a_schema_comes(world, pipeline(world), ORDER | {"more": 1})


@case
def a_token_is_taken_though_a_return_overtakes_it(world):
    user = in_a_hold(world)
    refresh_while_a_schema_comes(world, user, ORDER)
    whole_again(world, user)


def expire_token(world, task, when=lambda: True):
    def expired(call):
        old = call.config.get("token") != "new"
        return (call.task, call.name) == (task, "validate") and old and when()

    world.plane.fail("the token has expired", when=expired)


def rewind_and_expire(world, user):
    """The user's publication is the last that the old token is good for."""
    with world.parked(WAREHOUSE):
        save_unforeseen_return(world, user)
        expire_token(world, WAREHOUSE)
    world.settle()
    logged(world, "rewound")


def failures_raise_an_alert(world, task):
    for _ in range(4):
        world.fail_shard(task)
        world.settle()
    status = world.status(task)["activation"]
    check("shard_failed" in world.firing(task), f"no alert after four failures: {status}")


def new_token_is_taken(world, user, task):
    issue_token(world, user, task)
    for _ in range(3):
        world.elapse(hours=1)
    world.settle()
    has_the_new_token(world, user, task)


@case
def failures_and_a_token_are_taken_while_a_touch_fails(world):
    """The rebuild fails as it does after a rewind, but here a stock host fails it too."""
    user = pipeline(world)
    expire_token(world, WAREHOUSE)
    world.infer(ORDERS, ORDER | {"more": 1})
    world.settle()
    check(WAREHOUSE in world.errors(), "set-up: the touch did not fail")
    failures_raise_an_alert(world, WAREHOUSE)
    new_token_is_taken(world, user, WAREHOUSE)


@case
def a_token_is_taken_after_a_rewind(world):
    user = in_a_hold(world)
    rewind_and_expire(world, user)
    new_token_is_taken(world, user, WAREHOUSE)
    whole_again(world, user)


@case
def failures_raise_an_alert_after_a_rewind(world):
    user = in_a_hold(world)
    rewind_and_expire(world, user)
    every_build(world)
    failures_raise_an_alert(world, WAREHOUSE)


@stock_case
def a_token_is_taken_though_a_sweep_gates_the_capture(world):
    user = older_lake(world)
    with world.plane.stall(LAKE) as reached:
        issue_token(world, user, LAKE)
        world.until(reached.is_set, "the validation")
        world.operate("select flowrules.sweep()")
    world.elapse(hours=1)
    quiet(world)
    has_the_new_token(world, user, LAKE)
    never_stopped(world, user)


def keep_and_expire(world):
    """The auto-discover commits, and then the old token is no longer good for the rebuild."""
    user = older_lake(world)
    count, watcher = len(world.commits(LAKE)), world.apart()
    expire_token(world, LAKE, when=lambda: len(watcher.commits(LAKE)) > count)
    world.elapse(hours=3)
    world.settle()
    check(LAKE in world.errors(), "set-up: the rebuild did not fail")
    return user


@stock_case
def a_token_is_taken_after_keep(world):
    new_token_is_taken(world, keep_and_expire(world), LAKE)


@stock_case
def failures_raise_an_alert_after_keep(world):
    keep_and_expire(world)
    failures_raise_an_alert(world, LAKE)
