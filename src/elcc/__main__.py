from elcc.cli import main

main()
