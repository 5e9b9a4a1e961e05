"""What an operator does while holds are open: changing modes, and detaching."""

import contextlib

import psycopg

from rig import case, check, equal, quiet, succeeds
from rig.errors import Failure
from scenes.orders import (
    ENTRIES,
    IN_A_HOLD,
    ORDER,
    ORDERS,
    SOURCE,
    WAREHOUSE,
    data,
    debugging,
    fields,
    held,
    history_names,
    in_a_hold,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import whole_again


@case
def a_forced_detach_puts_the_entries_back(world):
    user = in_a_hold(world)
    with contextlib.suppress(psycopg.errors.ObjectInUse):
        world.sql("select flowrules.detach()")
        raise Failure("detach() went ahead with open holds")
    world.sql("select flowrules.detach(force => true)")
    world.sql("drop extension flowrules")
    world.settle()
    equal((fields(user), held(user)), (ENTRIES, None), "the fields, and what is carried")
    check(
        "total" in world.errors().get(WAREHOUSE, ""),
        f"the task should fail to build: {world.errors()}",
    )
    world.infer(ORDERS, ORDER)
    world.elapse(hours=1)
    quiet(world)
    whole_again(world, user)


@case
def observe_mode_is_stock(world):
    world.operate("select flowrules.set_mode('', 'observe')")
    user = pipeline(world)
    preview = world.operate("select field, outcome from flowrules.preview_reset(array[%s])", SOURCE)
    equal(dict(preview), {} if world.stock else IN_A_HOLD, "what enforcing would do")
    draft = reset_draft(user)
    texts = draft.texts()
    check(not draft.publish().ok, "the reset published")
    equal(draft.texts(), texts, "the draft")
    world.operate("select flowrules.set_mode('acme/', 'enforce')")
    reset(world, user)
    world.operate("select flowrules.set_mode('acme/', 'off')")
    data(world)
    whole_again(world, user)


@case
def a_clean_removal_finishes_and_breaks_no_task(world):
    user = in_a_hold(world)
    data(world, {"id": 1})
    world.operate("select flowrules.set_mode('', 'off'), flowrules.set_grace('', '0')")
    world.sweep()
    waiting = world.sql("select value from flowrules.status() where item = 'waiting_holds'")
    equal(waiting, [(0,)], "the holds that wait")
    world.sql("select flowrules.detach()")
    world.sql("drop extension flowrules")
    history_names(user, "castToString")
    equal(held(user), None, "what the binding carries")
    quiet(world)
    succeeds(debugging(user).publish(), "an edit afterwards")
    quiet(world)


@case
def detaching_leaves_held_in_no_spec_and_no_draft(world):
    user = in_a_hold(world)
    editor = debugging(user)
    mentions = """select 'live' from live_specs where spec::text like '%"held"%' union all
                  select 'draft' from draft_specs where spec::text like '%"held"%'"""
    equal(world.sql(mentions), [("live",), ("draft",)], "set-up: where `held` is")
    world.sql("select flowrules.detach(force => true)")
    equal(world.sql(mentions), [], "where `held` is")
    equal(editor.model(WAREHOUSE)["bindings"][0]["fields"], ENTRIES, "the draft's entries")


@case
def a_file_published_while_detached_is_found_after_attach(world):
    user = in_a_hold(world)
    pulled = user.model(WAREHOUSE)
    world.sql("select flowrules.detach(force => true)")
    succeeds(user.publish({WAREHOUSE: pulled}), "the file, on a stock host")
    world.sql("select flowrules.attach()")
    world.sweep()
    data(world)
    equal(fields(user)["require"], ENTRIES["require"], "the requirements")
    equal(held(user), None, "what the binding carries")
