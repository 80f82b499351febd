from qwsync.cli import main

main()
