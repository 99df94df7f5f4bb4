from redproof.cli.process import run

run()
