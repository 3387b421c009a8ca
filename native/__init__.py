"""What is written in Cython: the codec for sensor frames, and patches of states."""
