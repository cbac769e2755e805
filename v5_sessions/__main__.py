"""If you run this folder, `launch` reads the command line and then calls
main(build(options)) in the agent.py beside this file."""

from shared.launch import launch

launch(__file__)
