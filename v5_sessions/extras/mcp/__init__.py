"""Tools from other programs."""

from shared.cli.extras import Flag
from shared.cli.flags import home_path

ONCE = "One file can name many servers."
FLAG = Flag("--mcp", "FILE", "an mcpServers file to start", home_path, ONCE)
