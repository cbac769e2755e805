"""A rule that is a program."""

from shared.cli.extras import Flag

FLAG = Flag("--hook", "CMD", "gets each call as JSON, and may veto it")
