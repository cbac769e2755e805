"""`shared.mcp.servers`, as the extras of 0.1.0 import it."""

from shared.cli.stages import STAGES, load

servers = load(STAGES[-1], "extras.mcp.servers")
Remote, start_servers = servers.Remote, servers.start_servers
