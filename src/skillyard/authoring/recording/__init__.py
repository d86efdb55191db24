"""From a demonstration to the draft of a skill, without a model."""
