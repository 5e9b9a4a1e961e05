"""The two ways in which a run goes wrong."""


class Failure(Exception):
    """The case does not hold."""


class SetupError(Exception):
    """No case can run."""
