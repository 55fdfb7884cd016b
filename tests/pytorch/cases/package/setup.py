from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

extension = CUDAExtension("scatter", ["csrc/bindings.cpp", "csrc/kernels.cu"], define_macros=[("STEP", "1")])
setup(name="scatter", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
