"""The decorators through which all of svmviz's loops reach numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import intrinsic, is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code releases the GIL, and works in arrays that its caller allocates: without numba's
# run time (_nrt) no references are counted, which saves compile time and call overhead.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def compiled(function: Function | None = None, **options: Any) -> Any:
    """Compile a function that Python calls, and keep the machine code on disk where possible.

    The function cannot allocate arrays unless it is given ``_nrt=True``.
    """
    if function is None:
        return lambda function: compiled(function, **options)
    dispatcher = _dispatcher(function, options)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return dispatcher
    return dispatcher


def inner(function: Function | None = None, **options: Any) -> Any:
    """Compile a function that only other compiled functions call."""
    if function is None:
        return lambda function: inner(function, **options)
    return _dispatcher(function, {"no_cpython_wrapper": True, **options})


def instruction(definition: Callable[..., Any]) -> Any:
    """Define an operation for compiled code by the LLVM instructions that carry it out."""
    return intrinsic(definition)


def _dispatcher(function: Any, options: dict[str, Any]) -> Any:
    # numba notices a change to a function's own file, but not to the files that it calls into.
    # So the name under which it is cached carries a checksum of those too.
    imported = {
        vars(value.py_func)["source_checksum"]
        for value in function.__globals__.values()
        if is_jitted(value) and value.__module__ != function.__module__
    }
    source = Path(function.__code__.co_filename).read_bytes()
    checksum = zlib.crc32(source + repr(sorted(imported)).encode())
    function.__qualname__ += f"_{checksum:08x}"
    dispatcher: Any = numba.njit(**_OPTIONS | options)(function)
    function.source_checksum = checksum
    return dispatcher
