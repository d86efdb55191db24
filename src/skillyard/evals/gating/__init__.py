"""The gate: has a change made a skill, or one of its rivals, worse?"""
