"""Runs the workloads on each engine in turn, checks that the outputs agree, and reports the times."""
