"""From LLVM's text to code that this processor runs. Only this module speaks to LLVM."""

import contextlib
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_MATHS = (
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh "
    "exp exp2 expm1 log log2 log10 log1p pow fmod"
)

# A process must not fork while another thread is inside the compiler.
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )


class Built(NamedTuple):
    machine_code: bytes
    imports: tuple[str, ...]  # what it needs from the process


@functools.cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@functools.cache
def processor() -> tuple[str, str, str]:
    """The system, the processor's name and its features."""
    llvm, features = _llvm(), ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def compiler_version() -> str:
    return str(_llvm().llvm_version_info)


def has_fused_multiply_add() -> bool:
    system, _, features = processor()
    return "+fma" in features.split(",") or system.startswith(("arm64", "aarch64"))


def _target() -> Any:
    """With the options of numba's own just-in-time compiler."""
    system, name, features = processor()
    return (
        _llvm()
        .Target.from_triple(system)
        .create_target_machine(
            cpu=name,
            features=features,
            opt=3,
            reloc="static" if system.startswith("x86") else "default",
            codemodel="jitdefault",
            jit=True,
        )
    )


@functools.cache
def _loader() -> Any:
    if sys.platform == "win32":
        # LLVM would take these from the older msvcrt.dll until numba is imported and rebinds them
        # to Python's runtime. The two round differently, which would spoil exact replay.
        for name in _MATHS.split():
            function = ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p)
            _llvm().add_symbol(name, function.value)
    return _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), _target())


@contextlib.contextmanager
def _module(text: str, parts: Sequence[bytes], public: str) -> Iterator[tuple[Any, Any]]:
    """The text with the parts linked in, and nothing but the `public` function visible."""
    llvm = _llvm()
    with (
        lock,
        llvm.create_context() as context,
        _target() as target,
        llvm.parse_assembly(text, context) as module,
    ):
        module.triple, module.data_layout = processor()[0], str(target.target_data)
        for part in parts:
            module.link_in(llvm.parse_bitcode(part, context))
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and value.name != public:
                value.linkage = "internal"
        module.verify()
        yield module, target


@contextlib.contextmanager
def _passes(target: Any) -> Iterator[Any]:
    with (
        _llvm().create_pipeline_tuning_options(speed_level=3) as options,
        _llvm().create_pass_builder(target, options) as builder,
    ):
        yield builder


def bitcode(text: str, function: str, name: str) -> bytes:
    """A part for `build` that offers only this function, as `name`: tidied, with its loops as
    they were written.
    """
    with (
        _module(text, (), function) as (module, target),
        _passes(target) as builder,
        _llvm().create_new_module_pass_manager() as passes,
    ):
        module.get_function(function).name = name
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_sccp_pass()
        passes.add_simplify_cfg_pass()
        passes.add_aggressive_dce_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, builder)
        return bytes(module.as_bitcode())


def build(text: str, parts: Sequence[bytes], name: str) -> Built:
    """Optimise the function `name`. No sum is reordered or fused, so its results stay the same."""
    with _module(text, parts, name) as (module, target):
        with _passes(target) as builder, builder.getModulePassManager() as passes:
            passes.run(module, builder)
        imports = tuple(
            value.name
            for value in (*module.functions, *module.global_variables)
            if value.is_declaration and not value.name.startswith("llvm.")
        )
        return Built(target.emit_object(module), imports)


def is_known(symbol: str) -> bool:
    with lock:
        _loader()
        return bool(_llvm().address_of_symbol(symbol))


def load(built: Built, name: str) -> int:
    """The function's address. It stays loaded for good."""
    with lock:
        loader = _loader()
        loader.add_object_file(_llvm().ObjectFileRef.from_data(built.machine_code))
        loader.finalize_object()
        return int(loader.get_function_address(name))
