"""The one finding type, and the formats it is written in."""
