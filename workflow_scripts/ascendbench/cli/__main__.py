from ascendbench.cli import main

main(prog_name="tab")
