"""What tenants do for themselves through flowrules_api, and what they cannot learn of others."""

import json
import re

import psycopg

from rig import case, check, equal, succeeds
from rig.errors import Failure
from scenes.orders import (
    EXCLUDE,
    FOREIGN,
    IN_A_HOLD,
    ORDERS,
    SOURCE,
    WAREHOUSE,
    data,
    fields,
    foreign_reader,
    holds,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, whole_again


def run_advice(user, text):
    """Makes the call that the flowctl command in this text would."""
    command = re.search(r"flowctl raw rpc --function (\w+) --body '(.*?)'", text)
    if command is None:
        raise Failure(f"no command is named in {text!r}")
    body = json.loads(command[2])
    arguments = ", ".join(f"{name} => %s" for name in body)
    return user.sql(f"select {command[1]}({arguments})", *body.values())


def refusal(user, call, name):
    try:
        user.sql(f"select {call}", name)
    except psycopg.errors.UndefinedObject as error:
        return str(error.diag.message_primary).replace(name, "NAME")
    raise Failure(f"{call} accepted {name}")


@case
def an_owner_accepts_a_reset_as_its_refusal_says(world):
    world.operate("create extension flowrules_api")
    user = pipeline(world, onIncompatibleSchemaChange="abort")
    draft = reset_draft(user)
    run_advice(user, str(draft.publish()))
    succeeds(draft.publish(), "the accepted reset")
    data(world)
    whole_again(world, user)
    consent = world.sql("select detail from flowrules.events where action = 'consent'")
    check("acme@example.test" in consent[0].detail, f"the event does not name its user: {consent}")


@case
def an_owner_releases_an_entry_as_the_history_says(world):
    world.operate("create extension flowrules_api")
    user = pipeline(world)
    reset(world, user)
    equal(run_advice(user, user.history(WAREHOUSE)[-1].detail), [(1,)], "the holds released")
    data(world)
    equal(fields(user), {"exclude": EXCLUDE, "recommended": True}, "the fields")
    at_rest(world)


@case
def tenants_see_and_change_only_their_own(world):
    world.operate("create extension flowrules_api")
    user = pipeline(world)
    other, stranger = foreign_reader(world), world.tenant("stranger")
    preview = "select distinct materialization from flowrules_preview_reset(array[%s])"
    equal(user.sql(preview, SOURCE), [(WAREHOUSE,)], "the tasks in the owner's preview")

    reset(world, user)
    for admin, tasks in [(user, [(WAREHOUSE,)]), (other, [(FOREIGN,)]), (stranger, [])]:
        equal(admin.sql("select distinct materialization from flowrules_holds"), tasks, "the holds")
    for admin in (other, stranger):
        for call, name in [
            ("flowrules_release(%s)", WAREHOUSE),
            ("flowrules_accept_reset(%s)", WAREHOUSE),
            ("flowrules_preview_reset(array[%s])", ORDERS),
        ]:
            equal(refusal(admin, call, name), refusal(admin, call, "acme/nothing"), call)
    holds(world, IN_A_HOLD, "after the others' attempts")
