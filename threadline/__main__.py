from threadline.cli.main import main

main()
