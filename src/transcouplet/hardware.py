"""Selecting the device and dtype, and configuring the allocator."""

import ctypes
import os
import platform
import re
import sys
from functools import cache

import torch

from transcouplet.messages import Message

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def select_device() -> torch.device:
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))  # set by torchrun
        if _has_kernels(device):
            return device
    return torch.device("cpu")


@cache
def _has_kernels(device: torch.device) -> bool:
    """Whether this torch build can run on `device`. If not, says why on standard error."""
    major, minor = torch.cuda.get_device_capability(device)
    architectures = torch.cuda.get_arch_list()
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(architectures))
    # A binary (sm) runs within its major version, and PTX (compute) on any later device.
    if not targets or any(
        (int(built_major), int(built_minor)) <= (major, minor)
        and (kind == "compute" or int(built_major) == major)
        for kind, built_major, built_minor in targets
    ):
        return True
    message = Message(
        "model.unsupported_gpu",
        version=torch.__version__,
        name=torch.cuda.get_device_name(device),
        capability=f"{major}.{minor}",
        architectures=", ".join(architectures),
    )
    print(message, file=sys.stderr)
    return False


def select_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


def select_training_dtype(device: torch.device) -> torch.dtype:
    """As `select_dtype`, but float16 on a GPU without bfloat16, which needs loss scaling."""
    dtype = select_dtype(device)
    return torch.float16 if device.type == "cuda" and dtype == torch.float32 else dtype


def describe_device(device: torch.device) -> str:
    cpu_name = f"{platform.machine()} CPU, {torch.get_num_threads()} threads"
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else cpu_name
    return f"{name}, {str(select_training_dtype(device)).removeprefix('torch.')}"


@cache
def _load_glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def release_freed_memory() -> None:
    """Batches of many shapes fragment the heap, which would otherwise grow for hours."""
    if libc := _load_glibc():
        libc.malloc_trim(0)


def configure_allocator() -> None:
    """Applies to the whole process, so entry points call it and the library never does."""
    # oneDNN caches about a megabyte per matrix shape, and by default 1,024 shapes.
    for variable in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
        os.environ.setdefault(variable, "256")
    # glibc would unmap large blocks, and page-fault them in again at the next step.
    if libc := _load_glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 27)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
