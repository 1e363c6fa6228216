from lexchain.cli import main

main()
