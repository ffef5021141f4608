steadyhand_program(next-recorder recorder)
