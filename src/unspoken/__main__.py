from unspoken.cli.main import main

main()
