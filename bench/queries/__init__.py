"""The workloads for the peers that are driven from Python."""
