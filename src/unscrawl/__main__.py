from unscrawl.cli import main

main()
