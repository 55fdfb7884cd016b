"""Every benchmark of speed and memory, one after another: python -m benchmarks"""

from benchmarks import checker, comparison, final_verdict, gemm, kernels, latency, project, repeats

for benchmark in (kernels, latency, final_verdict, project, repeats, comparison, checker, gemm):
    print(f"\n{benchmark.__doc__}\n", flush=True)
    benchmark.main()
