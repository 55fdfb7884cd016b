"""The failures that the kit reports to its user, as opposed to faults of its own."""


class PortingError(Exception):
    """Base of every error whose message is written for the user."""


class InputError(PortingError, ValueError):
    """The source, an option or an argument cannot be used."""


class ToolchainError(PortingError):
    """A compiler is switched off, unsupported here, or could not be fetched."""


class DriverFailure(ToolchainError):
    """A GPU's driver is there, but crashed or hung."""


class ClusterLost(ToolchainError):
    """A Dask cluster's scheduler has gone, or it has no worker to run on."""


class BuildError(PortingError):
    """A program did not compile or link. The message holds the compiler's diagnostics."""


class SourceError(BuildError):
    """A compiler ran to its end, and found an error at a line of what it was given."""


class Stopped(PortingError):
    """The work was cancelled."""
