"""`shared.skills`, as the extras of 0.1.0 import it."""

from shared.cli.stages import STAGES, load

skills = load(STAGES[-1], "extras.project.skills")
field, named, skill_files = skills.field, skills.named, skills.skill_files
