"""Your own check decides when the work is done."""

from shared.cli.extras import Flag

ONCE = 'For two checks, write "A && B".'
FLAG = Flag("--verify", "CMD", "must pass when a turn ends", only_once=ONCE)
