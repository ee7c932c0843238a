"""Speed and memory, as ratios beside the peers. Run `python -m benchmarks`."""
