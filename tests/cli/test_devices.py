from support.machine import DRIVER, H100


def test_a_working_gpu_is_named_with_its_driver(machine):
    [gpu] = machine.working_gpu(H100).run("devices", "--json").json["devices"]
    assert (gpu["vendor"], gpu["name"], gpu["arch"]) == ("nvidia", "NVIDIA H100 80GB HBM3", "sm_90")
    assert (gpu["driver"], gpu["driver_cuda"]) == (DRIVER, "13.0")
    assert machine.doctor().findings == []
