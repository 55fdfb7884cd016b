"""Takes the device code that the engine runs through AMD's back end too."""

from porting_kit.engine import ir, units
from porting_kit.engine.amd.joining import Copy
from porting_kit.engine.compiling import RocmCompiler
from porting_kit.engine.targets import Target
from porting_kit.errors import BuildError
from porting_kit.toolchains.compiler import tool_log

# hipcc's defaults, and the line of each instruction.
_LISTED = ("-O3", "-ffp-contract=fast", "-S", "-Rpass-analysis=kernel-resource-usage")
_OF_TARGET = ('"target-cpu"', '"target-features"')


def check(compiler: RocmCompiler, copy: Copy, architecture: str) -> None:
    """It has objections of its own: too much shared memory, or a function that no file defines."""
    made = f"{architecture}.o"
    _generate(compiler, copy, architecture, False, "-O1", "-emit-obj", "-o", made)
    missing = compiler.run("nm", "--undefined-only", "--no-weak", "-jC", made).splitlines()
    if missing:
        raise BuildError(f"error: `{missing[0]}` is used but never defined. Is a source file missing?")


def listing(compiler: RocmCompiler, copy: Copy) -> tuple[str, str]:
    """The assembly, and what the compiler says of each kernel's resources."""
    log = _generate(compiler, copy, copy.architectures[0], True, *_LISTED, "-o", "listing.s")
    return (compiler.folder / "listing.s").read_text(errors="replace"), log


def _generate(compiler: RocmCompiler, copy: Copy, architecture: str, with_lines: bool, *options: str) -> str:
    target = Target(architecture)
    modules = [_without_libraries_kernels(module) for module in units.apart(copy.modules)]
    if architecture != copy.architectures[0]:  # the same code, but marked as that one's
        modules = [module.without_attributes(lambda word, _: word.startswith(_OF_TARGET)) for module in modules]
    text = compiler.linked(
        [(module if with_lines else module.without_debug_info()).text() for module in modules], target.name
    )
    libraries = compiler.rocm.device_libraries(target.name, target.lanes)
    command = [compiler.prefix / "bin/clang", "-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", target.name, "-w"]
    command += [word for library in libraries for word in ("-mlink-builtin-bitcode", library)]
    command += ["-mllvm", "-amdgpu-internalize-symbols", *options, compiler.written(f"{target.name}.ll", text)]
    return tool_log(command, compiler.folder, compiler.monitor)  # type: ignore[arg-type]


def _without_libraries_kernels(module: ir.Module) -> ir.Module:
    """rocPRIM's are most of the work, and are AMD's to get right."""
    debug = ir.DebugInfo(module.metadata)
    theirs = {kernel.symbol for kernel in module.kernels if debug.is_library(debug.of(kernel.node))}
    if not theirs:
        return module
    callable_elsewhere = (function for function in module.functions if not debug.is_library(debug.of(function.node)))
    variables = (variable for variable in module.globals if variable.externally_initialized)
    return module.pruned(
        [*(function.symbol for function in callable_elsewhere), *(variable.symbol for variable in variables)]
    )
