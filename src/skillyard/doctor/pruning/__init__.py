"""Which skills earn their cost, and turning down those that do not."""
