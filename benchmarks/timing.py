"""Timing calls, and printing the times as a row of a table."""

import time

import numpy as np


def timed(function, items):
    times, results = [], []
    for item in items:
        start = time.perf_counter()
        results.append(function(item))
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times), results


def row(name, times, note="", pictures=1):
    median, mean, p95 = np.median(times), np.mean(times), np.percentile(times, 95)
    rate = 1000 * pictures / mean
    print(f"| {name} | {median:.1f} | {mean:.1f} | {p95:.1f} | {rate:.1f} | {note} |", flush=True)
