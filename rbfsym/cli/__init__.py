"""The ``rbfsym`` command."""
