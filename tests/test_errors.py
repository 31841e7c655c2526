import errno

import pytest

from transcouplet.errors import InputError, describe_os_error, translate_oom_error
from transcouplet.messages import localize


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("CUDA out of memory"), Exception("std::bad_alloc")]
)
def test_translate_oom_error_adds_advice_to_allocation_failure(error):
    with pytest.raises(InputError, match="memory: reduce n"), translate_oom_error("reduce n"):
        raise error


@pytest.mark.parametrize(
    "error",
    [RuntimeError("shape mismatch"), InputError("runtime.unknown_key", parameter="out of memory")],
)
def test_translate_oom_error_propagates_other_errors(error):
    with pytest.raises(type(error)) as raised, translate_oom_error("reduce n"):
        raise error
    assert raised.value is error


def test_describe_os_error_translates_common_errno_only():
    assert localize(describe_os_error(OSError(errno.ENOSPC, "Full")), "zh") == "磁盘空间不足"
    assert localize(describe_os_error(OSError(errno.EIO, "I/O error")), "zh") == "i/o error"
