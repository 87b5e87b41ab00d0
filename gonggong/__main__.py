from gonggong.cli import main

main(prog_name="gonggong")
