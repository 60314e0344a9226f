from casegrid.cli import main

main()
