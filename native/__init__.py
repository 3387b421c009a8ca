"""What is written in Cython: the sensors' codec, patches of states, and the loops over tables' rows."""
