from carpeos_cli.entry import main

main()
