from skillyard.cli import main

main()
