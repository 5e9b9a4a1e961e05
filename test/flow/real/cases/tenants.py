"""What tenants do for themselves through flowrules_api, and what they cannot learn of others."""

from rig import case, check, equal, succeeds
from scenes.orders import (
    FOREIGN,
    IN_A_HOLD,
    ORDERS,
    SOURCE,
    WAREHOUSE,
    data,
    foreign_reader,
    holds,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import whole_again
from scenes.tenants import refusal, run_advice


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
            (f"flowrules_exclude_field(%s, '{ORDERS}', 'ssn')", WAREHOUSE),
            ("flowrules_accept_reset(%s)", WAREHOUSE),
            ("flowrules_preview_reset(array[%s])", ORDERS),
        ]:
            equal(refusal(admin, call, name), refusal(admin, call, "acme/nothing"), call)
    holds(world, IN_A_HOLD, "after the others' attempts")
