"""Reads and edits the entries of a model as its user would, under `fields` and under `held`."""

from rig.specs import Json

# By collection and field: a requirement's config, or None for an exclusion.
Entries = dict[tuple[str, str], Json | None]


def held_of(binding: Json) -> Json:
    found: Json = binding["resource"].get("_meta", {}).get("held", {})
    return found


def entries_of(model: Json) -> Entries:
    entries: Entries = {}
    for binding in model["bindings"]:
        fields = binding["fields"]
        required = held_of(binding).get("require", {}) | fields.get("require", {})
        for field, config in (required | dict.fromkeys(fields.get("exclude", []))).items():
            entries[binding["source"], field] = config
    return entries


def _requirements_with(binding: Json, field: str) -> Json:
    """Those under `held` if the field is among them, and else those under `fields`."""
    held: Json = held_of(binding).get("require", {})
    return held if field in held else binding["fields"].setdefault("require", {})


def change_entries(model: Json, before: Entries, after: Entries) -> None:
    """Makes just the changes that lead from `before` to `after`, each where its entry is."""
    bindings = {binding["source"]: binding for binding in model["bindings"]}
    for name, field in before.keys() - after.keys():
        if before[name, field] is None:
            bindings[name]["fields"]["exclude"].remove(field)
        else:
            del _requirements_with(bindings[name], field)[field]
            # Without a `held`, a reset could make this look like a client's accident.
            bindings[name]["resource"].setdefault("_meta", {}).setdefault("held", {})
    for (name, field), config in after.items():
        if ((name, field), config) in before.items():
            continue
        if config is None:
            bindings[name]["fields"].setdefault("exclude", []).append(field)
        else:
            _requirements_with(bindings[name], field)[field] = config


def drop_held(model: Json) -> None:
    """As a client does that knows only the path of `_meta`."""
    for binding in model["bindings"]:
        binding["resource"].get("_meta", {}).pop("held", None)
