import pytest

from support.python import Venv, commands, remarks

SKEW = "nvidia-wheel-version-skew"


@pytest.fixture
def venv(machine):
    return Venv(machine.working_gpu())


def test_nvjitlink_is_older_than_cusparse_needs(machine, venv):
    venv.torch().nvjitlink_wheel("12.1.105", 1)
    report = machine.doctor()
    assert report.problems == {SKEW: "error"}
    assert "needs __nvJitLinkAddData_12_8" in report.evidence(SKEW)
    assert commands(report, SKEW) == [f"{venv.pip} install nvidia-nvjitlink-cu12==12.8.93"]


def test_the_fix_stays_within_pytorchs_pins(machine, venv):
    venv.torch().cusparse_wheel("12.5.10.65", 9)
    report = machine.doctor()
    assert report.problems == {SKEW: "error"}
    assert commands(report, SKEW) == [f"{venv.pip} install nvidia-cusparse-cu12==12.5.8.93"]


def test_a_newer_nvjitlink_works(machine, venv):
    venv.torch().nvjitlink_wheel("12.9.86", 9)
    assert machine.doctor().finding(SKEW)["severity"] == "note"


def test_the_wheels_are_checked_without_any_framework(machine, venv):
    venv.cusparse_wheel("12.5.10.65", 9)
    venv.nvjitlink_wheel("12.9.86", 9)
    assert remarks(machine.doctor()) == []
    venv.nvjitlink_wheel("12.4.127", 4)
    report = machine.doctor()
    assert report.problems == {SKEW: "error"}
    upgrade = f"{venv.pip} install --upgrade --no-deps nvidia-nvjitlink-cu12"
    assert commands(report, SKEW) == [upgrade]


def test_several_broken_pins_make_one_finding(machine, venv):
    venv.bare_torch("2.11.0+cu130", "13.0", requires=["cuda-toolkit[cublas,nvjitlink]==13.0.2"])
    pins = {"cublas": "13.1.0.3.*", "nvjitlink": "13.2.88.*", "cufft": "12.9.*"}
    extras = [f"nvidia-{name}=={pin}; extra == '{name}'" for name, pin in pins.items()]
    venv.install("cuda-toolkit", "13.0.2", requires=extras)
    for name in pins:
        venv.install(f"nvidia-{name}", "13.0.0.19", record=False)
    report = machine.doctor()
    assert report.problems == {SKEW: "warning"}
    restore = "'nvidia-cublas==13.1.0.3.*' 'nvidia-nvjitlink==13.2.88.*'"
    assert commands(report, SKEW) == [f"{venv.pip} install {restore}"]


def test_a_pin_for_another_platform_does_not_count(machine, venv):
    pin = 'nvidia-cublas-cu12==12.8.4.1; platform_system == "Windows" or python_version < "3.9"'
    venv.bare_torch("2.11.0+cu128", "12.8", requires=[pin])
    venv.install("nvidia-cublas-cu12", "12.1.3.1")
    assert remarks(machine.doctor()) == []


def test_an_old_cudnn_is_a_fault_of_its_own(machine, venv):
    venv.torch().nvjitlink_wheel("12.1.105", 1)
    venv.cudnn_wheel("9.1.0.70")
    assert machine.doctor().problems == {SKEW: "error", "cudnn-older-than-build": "error"}
