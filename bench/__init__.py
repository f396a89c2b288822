"""Measures scaup beside JupySQL and the floor, in one run. `make bench` starts it."""
