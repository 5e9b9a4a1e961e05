"""What a reset does to a real table, through Flow's real connector for PostgreSQL."""

from rig import check, connector_case, equal, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    NO_TOTAL,
    ORDER,
    ORDERS,
    REQUIRE,
    WAREHOUSE,
    declare_total,
    edit,
    holds,
    reader,
    reset_draft,
)
from scenes.postgres import Dataflow
from scenes.promises import alerts, at_rest, whole_again

MONEY = {"total": {"DDL": "numeric(12,2)"}}
COLUMNS = {"id": "bigint", "note": "text", "total": "numeric(12,2)"}
SECOND = NO_TOTAL | {"id": 2}


def with_money(world, destination, policy="backfill"):
    flow = Dataflow(world, destination, ORDER | {"id": 9})
    flow.materialize(specs.reads(ORDERS, require=MONEY, exclude=EXCLUDE), policy)
    flow.add_dependents()
    equal(flow.sql("table report"), [(9, "5.00")], "set-up: the view")
    return flow


def reset_with(flow, **binding):
    """The draft of the reset also sets these members of the binding."""
    draft, model = reset_draft(flow.user), flow.user.model(WAREHOUSE)
    model["bindings"][0].update(binding)
    draft.put(WAREHOUSE, model)
    flow.reset(draft)


def accept(world):
    world.operate("select flowrules.accept_reset(%s)", WAREHOUSE)


@connector_case
def a_reset_empties_the_table_and_keeps_its_columns_grants_and_view(world, destination):
    flow = with_money(world, destination)
    flow.reset()
    equal((flow.columns(), flow.sql("table report")), (COLUMNS, []), "the table after the reset")
    flow.arrive(SECOND)
    equal(flow.sql("table report"), [(2, None)], "the view in the hold")
    flow.arrive(ORDER)
    equal(flow.sql("table report order by id"), [(1, "5.00"), (2, None)], "the view at the end")
    equal(flow.columns(), COLUMNS, "the columns at the end")
    flow.has_dependents()
    whole_again(world, flow.user, require=MONEY)


@connector_case
def an_accepted_reset_passes_abort(world, destination):
    flow = with_money(world, destination, "abort")
    check(not reset_draft(flow.user).publish().ok, "the reset published before it was accepted")
    accept(world)
    flow.reset()
    flow.arrive(ORDER)
    equal((flow.columns(), flow.sql("table report")), (COLUMNS, [(1, "5.00")]), "the table")
    flow.has_dependents()
    whole_again(world, flow.user, require=MONEY)


@connector_case
def a_lapsed_requirement_still_finds_its_column(world, destination):
    flow = Dataflow(world, destination, ORDER)
    flow.materialize(reader())
    flow.add_dependents()
    flow.reset()
    flow.arrive(SECOND)
    world.operate("select flowrules.set_grace('', '0')")
    equal(world.sweep(), ["lapsed"], "what the sweep does")
    flow.arrive(ORDER)
    equal(flow.rows("id, total"), [(1, "5"), (2, None)], "the rows")
    flow.has_dependents()
    whole_again(world, flow.user)


@connector_case
def a_renamed_column_is_filled_again(world, destination):
    flow, require = Dataflow(world, destination, ORDER), {"amount": MONEY["total"]}
    succeeds(
        edit(flow.user, lambda m: m.update(projections={"amount": "/total"}), ORDERS), "set-up"
    )
    flow.materialize(specs.reads(ORDERS, require=require, exclude=["total"]))
    columns = flow.columns()
    flow.reset()
    flow.arrive(SECOND)
    flow.arrive(ORDER)
    equal(flow.columns(), columns, "the columns")
    equal(flow.rows("id, amount::text"), [(1, "5.00"), (2, None)], "the rows")
    whole_again(world, flow.user, require=require, exclude=["total"])


@connector_case
def an_excluded_child_is_in_no_column(world, destination):
    order = {"id": 1, "customer": {"name": "n", "iban": "secret"}}
    flow = Dataflow(world, destination, order)
    binding = specs.reads(ORDERS, 2, exclude=["customer/iban", "flow_document"])
    binding["resource"]["delta_updates"] = True
    flow.materialize(binding)
    flow.reset()
    flow.arrive({"id": 2, "customer": {}})
    flow.arrive(order)
    equal(flow.columns(), {"id": "bigint", "customer/name": "text"}, "the columns")
    equal(flow.rows("id, orders::text ~ 'secret'"), [(1, False), (2, False)], "the rows")
    at_rest(world)


@connector_case
def a_purge_empties_the_column_and_leaves_the_value_in_the_document(world, destination):
    flow = Dataflow(world, destination, ORDER)
    flow.materialize(specs.reads(ORDERS))
    equal(flow.rows("tax_id"), [("x",)], "set-up: the column")
    reset_with(flow, fields={"recommended": True, "exclude": EXCLUDE})
    flow.arrive(ORDER)
    equal(flow.rows("tax_id, flow_document ->> 'tax_id'"), [(None, "x")], "column and document")
    at_rest(world)


@connector_case
def a_new_ddl_retypes_nothing(world, destination):
    flow = with_money(world, destination)
    reset_with(flow, fields={"recommended": True, "require": {"total": {"DDL": "smallint"}}})
    flow.arrive(ORDER)
    equal(flow.rows("pg_typeof(total)::text, total::text"), [("numeric", "5.00")], "the column")
    at_rest(world)


def total_was_text(world, destination, policy):
    """The usual reason for a reset: a bad value once made `total` text."""
    flow = Dataflow(world, destination, ORDER | {"total": "n/a"})
    flow.materialize(specs.reads(ORDERS, require={"total": {}}), policy)
    accept(world)
    flow.reset()
    return flow


@connector_case
def a_field_of_another_type_has_the_table_made_anew(world, destination):
    flow = total_was_text(world, destination, "backfill")
    flow.sql("grant select on orders to public")
    flow.arrive(ORDER)
    equal(flow.rows("total"), [(5,)], "the rows")
    granted = flow.sql("select has_table_privilege('public', 'orders', 'select')")
    equal(granted, [(False,)], "whether the grant outlasted the table")
    whole_again(world, flow.user, backfill=2, require={"total": {}}, exclude=[])


@connector_case
def a_view_keeps_such_a_table_from_being_made_anew(world, destination):
    flow = total_was_text(world, destination, "backfill")
    flow.add_dependents()
    flow.capture(ORDER)
    world.settle()
    flow.shard.run()
    check("depend" in (flow.shard.error or ""), f"the shard's error: {flow.shard.error}")
    flow.sql("drop view report")
    flow.run()
    equal(flow.rows("total"), [(5,)], "the rows")


@connector_case
def a_second_acceptance_mends_another_type_under_abort(world, destination):
    flow = total_was_text(world, destination, "abort")
    flow.arrive(ORDER)
    equal((flow.columns()["total"], flow.rows("id")), ("text", []), "the table of the failing task")
    equal(list(alerts(world)), ["failing_tasks"], "what is not ok")
    holds(world, {"total": "returning"}, "while the task fails")
    accept(world)
    flow.run()
    equal(flow.rows("total"), [(5,)], "the rows")
    holds(world, {"total": "restored"}, "at the end")
    whole_again(world, flow.user, backfill=2, require={"total": {}}, exclude=[])


@connector_case
def a_save_that_brings_the_field_back_backfills_nothing(world, destination):
    """Built without castToString, the integer would not fit its column of text."""
    flow = Dataflow(world, destination, ORDER)
    flow.materialize(specs.reads(ORDERS, require=REQUIRE), "disableTask")
    flow.add_dependents()
    reset_with(flow, backfill=1)
    flow.arrive(SECOND)
    with world.parked(ORDERS):
        flow.capture(ORDER)
        succeeds(flow.user.publish({ORDERS: declare_total(flow.user)}), "the save")
    flow.run()
    equal(flow.rows("id, total"), [(1, "5"), (2, None)], "the rows")
    flow.has_dependents()
    whole_again(world, flow.user, exclude=[])


@connector_case
def an_excluded_field_that_the_connector_demands_stays_out(world, destination):
    without = {"id": 2, "total": 5, "note": "y"}
    flow = Dataflow(world, destination, ORDER, without)
    flow.materialize(specs.reads(ORDERS, exclude=EXCLUDE), no_flow_document=True)
    flow.reset()
    flow.arrive(ORDER)
    check("tax_id" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    equal(list(alerts(world)), ["failing_tasks"], "what is not ok")
    flow.capture(without)
    world.elapse(hours=1)
    flow.run()
    check("tax_id" not in flow.columns(), f"the columns are {flow.columns()}")
    equal(flow.rows("id"), [(1,), (2,)], "the rows")
    whole_again(world, flow.user, require={})


@connector_case
def a_key_that_may_be_null_blocks_even_delta_updates(world, destination):
    flow = Dataflow(world, destination, ORDER)
    succeeds(flow.user.publish({ORDERS: declare_total(flow.user)}), "set-up: an optional field")
    binding = specs.reads(ORDERS, groupBy=["total"])
    binding["resource"]["delta_updates"] = True
    flow.materialize(binding)
    draft = reset_draft(flow.user)
    errors = str(draft.publish())
    check("nullable key field 'total'" in errors, f"the connector does not refuse: {errors}")
    check("give it a default" in errors, f"the way out is not named: {errors}")
    model = draft.model(ORDERS)
    model["writeSchema"]["properties"]["total"]["default"] = 0
    draft.put(ORDERS, model)
    flow.reset(draft)
    flow.arrive(ORDER | {"id": 2})
    equal(flow.rows("id, total"), [(2, 5)], "the rows")
    at_rest(world)
