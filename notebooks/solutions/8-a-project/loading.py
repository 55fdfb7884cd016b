files = ["heat/src/main.cu", "heat/src/step.cu", "heat/src/peaks.cu"]
include = ["heat/include"]
defines = ["CELLS=256"]
