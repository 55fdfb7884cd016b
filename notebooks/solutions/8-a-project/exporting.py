out = Path("ports")
for target in ("hip", "sycl"):
    heat.export(out / target, to=target)
