from granreview.cli import main

main()
