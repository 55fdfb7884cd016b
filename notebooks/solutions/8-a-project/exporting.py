import tempfile

out = Path(tempfile.mkdtemp(prefix="ports-", dir="."))
for target in ("hip", "sycl"):
    heat.export(out / target, to=target)
