import pytest
import torch

from transcouplet import hardware


@pytest.fixture
def mock_gpu(monkeypatch):
    def install(capability, architectures):
        for name, value in {
            "is_available": True,
            "get_device_capability": capability,
            "get_device_name": "Mock GPU",
            "get_arch_list": architectures,
            "is_bf16_supported": capability >= (8, 0),
        }.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, value=value, **__: value)

    yield install
    hardware._has_kernels.cache_clear()


@pytest.mark.parametrize(
    ("capability", "device_type", "dtype"),
    [
        ((7, 5), "cuda", torch.float16),
        ((8, 9), "cuda", torch.bfloat16),
        ((13, 0), "cuda", torch.bfloat16),
    ],
)
def test_supported_gpu_is_selected_with_its_fastest_dtype(mock_gpu, capability, device_type, dtype):
    mock_gpu(capability, ["sm_75", "sm_86", "sm_90a", "sm_120", "compute_120"])
    device = hardware.select_device()
    assert (device.type, hardware.select_training_dtype(device)) == (device_type, dtype)


@pytest.mark.parametrize("capability", [(6, 1), (7, 0), (10, 0)])
def test_cpu_is_selected_with_reason_when_gpu_has_no_kernels(mock_gpu, capsys, capability):
    mock_gpu(capability, ["sm_75", "sm_86", "sm_120", "compute_120"])
    assert hardware.select_device().type == "cpu"
    assert "no kernels for Mock GPU" in capsys.readouterr().err
