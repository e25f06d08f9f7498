"""A GPU that the kernel's driver does not have."""

import os
import stat

import pytest

from support.advice import commands, sole
from support.driver_files import COMPRESSIONS, module_on_disk, secure_boot
from support.machine import DRIVER, GTX_1080_TI, KERNEL

GT_710 = "128b"
OWNER = "babbage Secure Boot Module Signature key"


@pytest.fixture
def driverless(machine):
    machine.gpu(driver=None)
    machine.driver_libraries()
    return machine


def test_nouveau_is_blacklisted_and_the_initramfs_rebuilt(machine):
    address = machine.gpu(driver="nouveau")
    module_on_disk(machine)
    machine.write("/proc/cmdline", "ro rd.driver.blacklist=nouveau\n")
    finding = sole(machine.doctor(), "nouveau-owns-gpu")
    assert finding["evidence"] == [f"NVIDIA GeForce RTX 4090 at {address} is bound to nouveau"]
    assert commands(finding) == [
        "sudo sh -c 'echo blacklist nouveau > /etc/modprobe.d/blacklist-nouveau.conf'",
        "sudo update-initramfs -u",
        "sudo reboot",
    ]


def test_nouveau_is_not_blacklisted_before_there_is_another_driver(machine):
    machine.gpu(driver="nouveau")
    finding = sole(machine.doctor(), "nouveau-owns-gpu")
    assert commands(finding) == ["sudo ubuntu-drivers install", "sudo reboot"]


@pytest.mark.parametrize(
    ("file", "text", "place"),
    [
        ("/etc/modprobe.d/n.conf", "# no\nblacklist nouveau\n", "/etc/modprobe.d/n.conf:2"),
        ("/etc/modprobe.d/n.conf", "install nouveau /bin/false\n", "/etc/modprobe.d/n.conf:1"),
        ("/proc/cmdline", "ro modprobe.blacklist=pcspkr,nouveau\n", "/proc/cmdline"),
    ],
)
def test_a_blacklist_that_came_too_late_needs_only_the_initramfs(machine, file, text, place):
    machine.gpu(driver="nouveau")
    module_on_disk(machine)
    machine.write(file, text)
    machine.write("/etc/os-release", "ID=fedora\n")
    finding = sole(machine.doctor(), "nouveau-owns-gpu")
    assert f"blacklisted at {place}," in finding["evidence"][1]
    assert commands(finding) == ["sudo dracut --force", "sudo reboot"]


def test_nouveau_on_a_second_card_is_a_warning(machine):
    machine.working_gpu().gpu(GTX_1080_TI, driver="nouveau")
    module_on_disk(machine)
    assert "GTX 1080 Ti" in sole(machine.doctor(), "nouveau-owns-gpu", "warning")["message"]


def test_nouveau_loaded_but_holding_nothing_is_fine(machine):
    machine.working_gpu().append("/proc/modules", "nouveau 1 0 - Live 0x0\n")
    assert machine.doctor().findings == []


def test_a_card_kept_for_a_virtual_machine_is_a_note(machine):
    machine.gpu(driver="vfio-pci")
    assert "virtual machine" in sole(machine.doctor(), "gpu-not-driven", "note")["message"]


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_secure_boot_refuses_a_key_that_is_not_enrolled(driverless, suffix):
    path = module_on_disk(driverless, signer=OWNER, suffix=suffix)
    secure_boot(driverless, enrolled="Canonical Ltd. Master Certificate Authority")
    finding = sole(driverless.doctor(), "secure-boot-rejects-module")
    assert path in finding["evidence"][0]
    assert finding["evidence"][1] == f"the module is signed by '{OWNER}', whose key is not enrolled"
    assert commands(finding)[0] == "sudo mokutil --import /var/lib/shim-signed/mok/MOK.der"


def test_an_unsigned_module_under_lockdown_is_built_again(driverless):
    driverless.write("/etc/os-release", "ID=debian\n")
    module_on_disk(driverless, name="updates/dkms/nvidia-current")
    driverless.folder(f"/var/lib/dkms/nvidia-current/{DRIVER}")
    driverless.write("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n")
    assert commands(sole(driverless.doctor(), "secure-boot-rejects-module")) == [
        f"sudo dkms build --force nvidia-current/{DRIVER}",
        f"sudo dkms install --force nvidia-current/{DRIVER}",
        "sudo mokutil --import /var/lib/dkms/mok.pub",
        "sudo reboot",
    ]


@pytest.mark.parametrize(("is_on", "signer"), [(False, None), (True, OWNER)])
def test_a_module_that_secure_boot_would_take_is_just_not_loaded(driverless, is_on, signer):
    path = module_on_disk(driverless, signer=signer)
    secure_boot(driverless, is_on, enrolled=OWNER)
    finding = sole(driverless.doctor(), "driver-not-loaded")
    assert f"the module on disk is {DRIVER}, at {path}" in finding["evidence"]
    assert commands(finding) == ["sudo modprobe nvidia"]


def test_secure_boot_with_the_module_loaded_is_fine(machine):
    module_on_disk(machine.working_gpu())
    secure_boot(machine)
    assert machine.doctor().findings == []


@pytest.mark.parametrize("line", ["blacklist nvidia", "alias nvidia off"])
def test_a_blacklisted_driver_names_the_line(driverless, line):
    module_on_disk(driverless)
    driverless.write("/usr/lib/modprobe.d/prime.conf", f"blacklist nvidiafb\n{line}\n")
    finding = sole(driverless.doctor(), "driver-not-loaded")
    assert "/usr/lib/modprobe.d/prime.conf:2" in finding["fix"][0]["text"]


def test_a_new_kernel_gets_its_headers_and_those_of_future_ones(driverless):
    module_on_disk(driverless, kernel="6.8.0-40-generic", suffix=".zst")
    log = driverless.write(f"/var/lib/dkms/nvidia/{DRIVER}/build/make.log", "error")
    secure_boot(driverless)
    finding = sole(driverless.doctor(), "kernel-module-not-built")
    assert "it exists for 6.8.0-40-generic" in finding["evidence"]
    assert f"a build left its log at {log}" in finding["evidence"]
    assert commands(finding) == [
        f"sudo apt install linux-headers-{KERNEL} linux-headers-generic",
        "sudo dkms autoinstall",
        "sudo reboot",
    ]


@pytest.mark.parametrize(
    ("distro", "kernel", "command"),
    [
        (
            "debian",
            "5.10.0-21-cloud-amd64",
            "apt install linux-headers-5.10.0-21-cloud-amd64 linux-headers-cloud-amd64",
        ),
        ("arch", "6.3.1-1-cachyos", "pacman -S linux-cachyos-headers"),
        ("rocky", "5.14.0-1.el9", "dnf install kernel-devel-5.14.0-1.el9 kernel-devel"),
        ("sles", "6.4.0-1-default", "zypper install kernel-default-devel"),
    ],
)
def test_headers_have_each_distributions_name(driverless, distro, kernel, command):
    driverless.write("/etc/os-release", f"ID={distro}\n")
    driverless.write("/proc/sys/kernel/osrelease", kernel)
    assert commands(sole(driverless.doctor(), "kernel-module-not-built"))[0] == "sudo " + command


def test_a_card_with_no_driver_at_all_says_so(machine):
    machine.gpu(driver=None)
    machine.folder(f"/usr/lib/modules/{KERNEL}/build")
    finding = sole(machine.doctor(), "kernel-module-not-built")
    assert finding["message"] == "no NVIDIA driver is installed for NVIDIA GeForce RTX 4090"
    assert commands(finding) == ["sudo ubuntu-drivers install", "sudo reboot"]


def test_an_old_kernel_without_the_module_is_fine(machine):
    module_on_disk(machine.working_gpu())
    machine.folder("/usr/lib/modules/6.8.0-40-generic/kernel")
    assert machine.doctor().findings == []


def test_a_card_that_the_driver_left_alone_is_a_warning(machine):
    machine.working_gpu().gpu(GTX_1080_TI, driver=None)
    finding = sole(machine.doctor(), "gpu-not-driven", "warning")
    assert finding["message"].endswith("did not take GeForce GTX 1080 Ti")


def test_a_copy_of_sysfs_without_its_links_is_fine(driverless):
    driverless.loaded_module()
    assert driverless.doctor().findings == []


@pytest.fixture
def without_uvm(machine):
    machine.working_gpu().remove("/dev/nvidia-uvm")
    machine.write("/proc/modules", "nvidia 1 1 - Live 0x0\n")
    return machine


def test_uvm_is_missing_where_nothing_can_load_it(without_uvm):
    without_uvm.write("/usr/bin/nvidia-modprobe", "", 0o755)
    finding = sole(without_uvm.doctor(), "nvidia-uvm-missing")
    assert finding["evidence"][:2] == [
        "the nvidia_uvm module is not loaded",
        "/dev/nvidia-uvm does not exist",
    ]
    assert commands(finding)[-1] == "sudo nvidia-modprobe -u -c=0"


def test_a_setuid_helper_loads_uvm_on_demand_but_not_in_a_container(without_uvm):
    without_uvm.write("/usr/bin/nvidia-modprobe", "", 0o4755)
    assert without_uvm.doctor().findings == []
    without_uvm.write("/.dockerenv", "")
    assert "on the host" in sole(without_uvm.doctor(), "nvidia-uvm-missing")["fix"][0]["text"]


def test_a_uvm_node_left_from_an_earlier_boot(machine):
    machine.working_gpu().remove("/dev/nvidia-uvm")
    try:
        os.mknod(machine.at("/dev/nvidia-uvm"), stat.S_IFCHR | 0o600, os.makedev(511, 0))
    except PermissionError:
        pytest.skip("this user may not make device nodes")
    machine.write("/proc/devices", "Character devices:\n511 nvidia-uvm\n")
    assert machine.doctor().findings == []
    machine.write("/proc/devices", "Character devices:\n236 nvidia-uvm\n")
    finding = sole(machine.doctor(), "nvidia-uvm-missing")
    assert "major number 511, but the kernel gave the module 236" in finding["evidence"][0]


def test_a_sandbox_that_lists_no_modules_does_not_lack_uvm(machine):
    machine.working_gpu().write("/proc/modules", "")
    assert machine.doctor().findings == []


@pytest.mark.parametrize(
    ("folders", "rule"),
    [
        (["/dev"], "nvidia-uvm-missing"),
        (["/sys", "/dev"], "nouveau-owns-gpu"),
        (["/proc", "/sys", "/dev"], "driver-library-mismatch"),
        (["/proc", "/sys", "/dev"], "kernel-module-not-built"),
    ],
)
def test_an_empty_kernel_folder_skips_rules_and_raises_nothing(machine, folders, rule):
    machine.working_gpu()
    for folder in folders:
        machine.remove(folder)
        machine.folder(folder)
    report = machine.doctor()
    assert report.findings == []
    assert rule in report.skipped


def test_a_machine_given_by_hand_has_no_kernel_faults(driverless):
    report = driverless.doctor("--gpu", "H100", "--driver", "570.86.10")
    assert report.findings == []
    assert "kernel-module-not-built" in report.skipped


@pytest.mark.parametrize("driver", ["nouveau", None])
def test_a_display_card_that_the_driver_has_dropped_is_left_alone(machine, driver):
    machine.working_gpu().gpu(GT_710, driver)
    assert "blacklist" not in str(sole(machine.doctor(), "gpu-not-driven", "note"))
