"""What each `onIncompatibleSchemaChange` does at a reset, and when a field stays away."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    ENTRIES,
    FOREIGN,
    NO_TOTAL,
    ORDER,
    ORDERS,
    WAREHOUSE,
    change_the_key,
    data,
    edit,
    fields,
    foreign_reader,
    history_names,
    holds,
    in_a_hold,
    past_the_grace_period,
    pipeline,
    reader,
    reset,
    reset_and_backfill,
    reset_draft,
)
from scenes.promises import a_day_passes, alerts, at_rest, whole_again


@case
def backfill_lets_the_hold_lapse_after_the_grace_period(world):
    user = past_the_grace_period(world, "backfill")
    world.sweep()
    holds(world, {"total": "lapsed", "tax_id": "restored"}, "after the sweep")
    equal(world.sweep(), [], "what a second sweep does")
    at_rest(world)
    data(world)
    whole_again(world, user)


@case
def the_owner_is_told_of_a_lapse(world):
    user = in_a_hold(world)
    data(world, NO_TOTAL)
    world.operate("select flowrules.set_grace('acme/', '0')")
    history_names(user, "within 3 days of the collection's first new data, the binding carries on")
    world.sweep()
    detail = user.history(WAREHOUSE)[-1].detail
    check("has not come back" in detail.splitlines()[-1], f"the history's last word: {detail!r}")


@case
def an_accepted_reset_passes_abort_once(world):
    user = pipeline(world, onIncompatibleSchemaChange="abort")
    draft = reset_draft(user)
    refusal = str(draft.publish())
    check("accept_reset" in refusal and "does not exist" not in refusal, f"the reset: {refusal}")
    world.operate("select flowrules.accept_reset(%s)", WAREHOUSE)
    succeeds(draft.dry_run(), "the test of the accepted reset")
    succeeds(draft.publish(), "the accepted reset")
    data(world)
    equal(user.model(WAREHOUSE)["onIncompatibleSchemaChange"], "abort", "the policy")
    whole_again(world, user)
    check(not reset_draft(user).publish().ok, "a second reset published")


@case
def abort_refuses_the_reset(world):
    user = pipeline(world, onIncompatibleSchemaChange="abort")
    draft = reset_draft(user)
    texts, result = draft.texts(), draft.publish()
    check(
        not result.ok and any(WAREHOUSE in e and "backfill" in e for e in result.errors),
        f"the reset: {result}",
    )
    equal(draft.texts(), texts, "the draft")
    reset_and_backfill(world, user)
    data(world)
    whole_again(world, user)


@case
def abort_fails_the_task_after_the_grace_period(world):
    user = past_the_grace_period(world, "abort")
    world.sweep()
    holds(world, {"total": "aborted", "tax_id": "restored"}, "after the sweep")
    check(
        "total" in world.errors().get(WAREHOUSE, ""),
        f"the task should fail to build: {world.errors()}",
    )
    check("aborted_holds" in alerts(world), f"status() says {alerts(world)}")
    world.infer(ORDERS, ORDER)
    world.elapse(hours=1)
    quiet(world)
    holds(world, {"total": "restored", "tax_id": "restored"}, "after the return")
    whole_again(world, user)


@case
def a_reset_ends_an_abort_even_if_the_field_outlasts_it_until_the_first_data(world):
    """The reader never builds, as nobody accepts the reset. So its exclusion stays `returning`."""
    user = pipeline(world)
    admin = foreign_reader(world)
    succeeds(edit(admin, lambda m: m.update(onIncompatibleSchemaChange="abort"), FOREIGN), "abort")
    world.operate("select flowrules.set_grace('', '0')")

    def reset_without_total():
        model = user.model(ORDERS) | {"reset": True}
        model["writeSchema"] = {
            "type": "object",
            "properties": {"id": {"type": "integer"}, "total": {"type": "number"}},
            "required": ["id"],
        }
        succeeds(user.publish({ORDERS: model}), "the reset")
        world.settle()
        world.infer(ORDERS, NO_TOTAL)
        world.settle()
        holds(world, {"total": "held", "tax_id": "returning"}, "after the first data", FOREIGN)

    reset_without_total()
    world.sweep()
    holds(world, {"total": "aborted", "tax_id": "returning"}, "after the sweep", FOREIGN)
    reset_without_total()


def after_a_controllers_reset(world, policy):
    user = pipeline(world, onIncompatibleSchemaChange=policy)
    change_the_key(world)
    return user


def enable(model):
    model["bindings"][0].pop("disable", None)
    model.pop("shards", None)


def enable_and_relax(model):
    """After a change of key, Flow applies the policy even if `backfill` was raised."""
    enable(model)
    model["onIncompatibleSchemaChange"] = "backfill"


@case
def abort_at_a_controllers_reset_keeps_the_entries(world):
    user = after_a_controllers_reset(world, "abort")
    check(WAREHOUSE in world.errors(), "the task builds")
    succeeds(edit(user, enable_and_relax), "choosing another policy")
    data(world, ORDER | {"line": 1})
    whole_again(world, user)


def enable_and_backfill(model):
    enable(model)
    model["bindings"][0]["backfill"] = 1


@case
def a_raised_backfill_does_not_pass_abort_after_a_change_of_key(world):
    """Flow's own behaviour, with no entry at all."""
    user = pipeline(world, specs.reads(ORDERS), onIncompatibleSchemaChange="abort")
    change_the_key(world)
    result = edit(user, enable_and_backfill)
    check(not result.ok and "group-by key" in str(result), f"raising backfill: {result}")


def stopped(world):
    return world.plane.running(WAREHOUSE) == []


def sweep_disables(world, user):
    """The host has no default data plane, which a publication of the sweep's own would need."""
    publications = world.sql("select count(*) from publications")
    equal(world.sweep(), ["disabling"], "what the sweep does")
    check(stopped(world), f"it still runs: {world.errors()}")
    equal(world.sql("select count(*) from publications"), publications, "the publications")
    equal(fields(user), ENTRIES, "the entries of what was disabled")
    holds(world, {"total": "disabled", "tax_id": "restored"}, "at the end")
    history_names(user, "total")
    at_rest(world, "disabled_tasks")
    check(WAREHOUSE in alerts(world)["disabled_tasks"], f"status() says {alerts(world)}")
    data(world)
    succeeds(edit(user, enable), "enabling it once the field is back")
    quiet(world)
    whole_again(world, user)


@case
def disable_binding_acts_after_the_grace_period(world):
    sweep_disables(world, past_the_grace_period(world, "disableBinding"))


@case
def disable_task_acts_after_the_grace_period(world):
    sweep_disables(world, past_the_grace_period(world, "disableTask"))


@case
def status_tells_of_a_disabled_task_for_a_day(world):
    past_the_grace_period(world, "disableTask")
    world.sweep()
    at_rest(world, "disabled_tasks")
    a_day_passes(world)
    at_rest(world)


def leave_support(world):
    grants = world.sql(
        """delete from role_grants
           where subject_role = 'estuary_support/' and object_role = 'acme/' returning 1"""
    )
    check(grants, "set-up: there was no grant to support")


@case
def disabling_needs_no_grant_to_support(world):
    user = past_the_grace_period(world, "disableTask")
    leave_support(world)
    sweep_disables(world, user)


@case
def a_return_needs_no_grant_to_support(world):
    user = pipeline(world)
    leave_support(world)
    reset(world, user)
    data(world)
    whole_again(world, user)


def enable_after_the_return(world, user, document=ORDER, change=enable_and_backfill):
    world.infer(ORDERS, document)
    world.settle()
    succeeds(edit(user, change), "enabling it")
    quiet(world)
    whole_again(world, user)


def after_a_users_reset(world, policy):
    user = pipeline(world, onIncompatibleSchemaChange=policy)
    preview = world.operate("select detail from flowrules.preview_reset(array[%s])", ORDERS)
    check(world.stock or "disables the" in str(preview), f"the preview does not warn: {preview}")
    reset(world, user)
    check(stopped(world), "Flow has not applied the policy")
    return user


@case
def disable_binding_at_a_users_reset_keeps_the_entries(world):
    enable_after_the_return(world, after_a_users_reset(world, "disableBinding"))


@case
def disable_task_at_a_users_reset_keeps_the_entries(world):
    enable_after_the_return(world, after_a_users_reset(world, "disableTask"))


@case
def disable_binding_at_a_controllers_reset_keeps_the_entries(world):
    enable_after_the_return(
        world,
        after_a_controllers_reset(world, "disableBinding"),
        ORDER | {"line": 1},
        enable_and_relax,
    )


@case
def disable_task_at_a_controllers_reset_keeps_the_entries(world):
    enable_after_the_return(
        world,
        after_a_controllers_reset(world, "disableTask"),
        ORDER | {"line": 1},
        enable_and_relax,
    )


@case
def disable_binding_in_another_tenant_keeps_the_entries(world):
    user = pipeline(world)
    stranger = foreign_reader(world, reader() | {"onIncompatibleSchemaChange": "disableBinding"})
    reset(world, user)
    data(world)
    succeeds(edit(stranger, enable_and_backfill, FOREIGN), "enabling it")
    quiet(world)
    whole_again(world, stranger, task=FOREIGN)


@case
def a_disabled_task_can_be_enabled_before_the_return(world):
    user = after_a_users_reset(world, "disableTask")
    succeeds(edit(user, enable_and_backfill), "enabling it, with a backfill")
    data(world)
    whole_again(world, user)
