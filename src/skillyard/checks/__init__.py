"""What is wrong with a skill (`lint`), and what it can do (`audit`)."""
