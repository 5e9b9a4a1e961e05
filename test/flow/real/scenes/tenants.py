"""How a tenant calls flowrules_api."""

import json
import re
from typing import Any

import psycopg

from rig.errors import Failure
from rig.user import User


def run_advice(user: User, text: str) -> list[Any]:
    """Makes the call that the flowctl command in this text would."""
    command = re.search(r"flowctl raw rpc --function (\w+) --body '(.*?)'", text)
    if command is None:
        raise Failure(f"no command is named in {text!r}")
    body = json.loads(command[2])
    arguments = ", ".join(f"{name} => %s" for name in body)
    return user.sql(f"select {command[1]}({arguments})", *body.values())


def refusal(user: User, call: str, name: str) -> str:
    """The message with which the call denies that it knows this name."""
    try:
        user.sql(f"select {call}", name)
    except psycopg.errors.UndefinedObject as error:
        return str(error.diag.message_primary).replace(name, "NAME")
    raise Failure(f"{call} accepted {name}")
