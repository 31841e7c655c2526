"""The process group of a `torchrun` launch."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed


@contextmanager
def join_process_group(device: torch.device) -> Iterator[None]:
    """No trainer may outlive the block. Outside `torchrun`, this does nothing."""
    if not distributed.is_torchelastic_launched():
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    yield
    # If DistributedDataParallel held the last reference to the group, it would join gloo's threads
    # while holding the GIL, and deadlock.
    gc.collect()
    distributed.destroy_process_group()
