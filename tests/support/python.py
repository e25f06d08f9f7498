"""Python environments in a `Machine`, laid out as the real wheels are, with tiny libraries."""

import base64
import hashlib

from support.binaries import fatbin, library, program

TAG = "cpython-312-x86_64-linux-gnu"
TORCH_TARGETS = ("sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120")
TORCH_SYMBOL = "_ZN3c105ErrorC2ENS_14SourceLocationESs"
CUDNN_PARTS = ("graph", "ops", "cnn", "adv")


def cudnn_files(version, **front):
    """cuDNN 9 by file name. The front library opens the parts, and has only a RUNPATH."""
    major, minor, patch = map(int, version.split(".")[:3])
    names = [f"libcudnn_{part}.so" for part in CUDNN_PARTS]
    files = {"libcudnn.so.9": library("libcudnn.so.9", text=names, runpath="$ORIGIN", **front)}
    for name in names:
        stamp = {"cudnn_graph_version": bytes([patch, minor, major])} if "graph" in name else None
        files[f"{name}.9"] = library(f"{name}.9", data=stamp)
    return files


def unpack_cudnn(machine, folder, version):
    for name, content in cudnn_files(version).items():
        machine.write(f"{folder}/{name}", content)
    return folder


def _record_row(path, content):
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(content)}\r\n"


class Site:
    """A folder of installed packages."""

    def __init__(self, machine, site):
        self.machine = machine
        self.site = site
        machine.folder(site)

    def write(self, path, content):
        return self.machine.write(f"{self.site}/{path}", content)

    def install(self, name, version, files=None, requires=(), record=True, installer="pip"):
        files = {p: c.encode() if isinstance(c, str) else c for p, c in (files or {}).items()}
        for path, content in files.items():
            self.write(path, content)
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
        self.write(f"{info}/METADATA", f"Name: {name}\nVersion: {version}\n{needs}\nAbout it.\n")
        if record:
            self.write(f"{info}/RECORD", "".join(_record_row(*row) for row in files.items()))
            self.write(f"{info}/INSTALLER", installer + "\n")

    def uninstall_metadata(self, name):
        for info in self.machine.at(self.site).glob(f"{name.replace('-', '_')}-*.dist-info"):
            self.machine.remove(f"{self.site}/{info.name}")

    def nvidia_wheel(self, name, version, folder, *sonames, **features):
        self.uninstall_metadata(name)
        files = {f"nvidia/{folder}/lib/{so}": library(so, **features) for so in sonames}
        self.install(name, version, files)

    def cudnn_wheel(self, version, cuda=12):
        self.uninstall_metadata(f"nvidia-cudnn-cu{cuda}")
        files = {f"nvidia/cudnn/lib/{name}": so for name, so in cudnn_files(version).items()}
        self.install(f"nvidia-cudnn-cu{cuda}", version, files)

    def nvjitlink_wheel(self, version, newest_minor):
        symbols = [f"__nvJitLinkAddData_12_{minor}" for minor in range(newest_minor + 1)]
        soname = "libnvJitLink.so.12"
        self.nvidia_wheel(
            "nvidia-nvjitlink-cu12", version, "nvjitlink", soname, versions={soname: symbols}
        )

    def cusparse_wheel(self, version, minor):
        linker = "libnvJitLink.so.12"
        self.nvidia_wheel(
            *("nvidia-cusparse-cu12", version, "cusparse", "libcusparse.so.12"),
            imports=[(f"__nvJitLinkAddData_12_{minor}", linker, linker)],
            runpath="$ORIGIN/../../nvjitlink/lib",
        )

    def bare_torch(self, version, cuda=None, hip=None, requires=(), **options):
        """Only `version.py` and the metadata."""
        source = f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\nhip = {hip!r}\n"
        files = {"torch/version.py": source, **options.pop("files", {})}
        self.install("torch", version, files, requires, **{"record": False, **options})

    def cpu_torch(self, version="2.11.0+cpu", **options):
        files = {
            "torch/__init__.py": "",
            "torch/lib/libc10.so": library("libc10.so", exports=[TORCH_SYMBOL]),
        }
        self.bare_torch(version, files=files, record=True, **options)

    def torch(self, targets=TORCH_TARGETS, code=None):
        """PyTorch 2.11 for CUDA 12.8, with the wheels that it pins."""
        self.cudnn_wheel("9.19.0.56")
        self.nvjitlink_wheel("12.8.93", 8)
        self.cusparse_wheel("12.5.8.93", 8)
        self.nvidia_wheel("nvidia-cuda-runtime-cu12", "12.8.90", "cuda_runtime", "libcudart.so.12")
        self.nvidia_wheel("nvidia-nccl-cu12", "2.28.9", "nccl", "libnccl.so.2", exports=["ncclNew"])
        cublas = {
            "libcublas.so.12": {"needs": ["libcublasLt.so.12"], "runpath": "$ORIGIN"},
            "libcublasLt.so.12": {},
        }
        files = {f"nvidia/cublas/lib/{so}": library(so, **how) for so, how in cublas.items()}
        self.install("nvidia-cublas-cu12", "12.8.4.1", files)
        folders = ("cublas", "cuda_runtime", "cudnn", "cusparse", "nccl")
        core = library(
            "libtorch_cuda.so",
            needs=[
                *("libc10.so", "libcudart.so.12", "libcublas.so.12", "libcudnn.so.9"),
                *("libcusparse.so.12", "libnccl.so.2"),
            ],
            imports=["ncclNew"],
            rpath=":".join([*(f"$ORIGIN/../../nvidia/{name}/lib" for name in folders), "$ORIGIN"]),
            fatbin=code or fatbin(*targets),
        )
        files = {
            "torch/__init__.py": "",
            f"torch/_C.{TAG}.so": library(needs=["libtorch_cuda.so"], rpath="$ORIGIN/lib"),
            "torch/lib/libtorch_cuda.so": core,
            "torch/lib/libc10.so": library("libc10.so", exports=[TORCH_SYMBOL]),
        }
        pins = {"cudnn": "9.19.0.56", "cublas": "12.8.4.1", "cusparse": "12.5.8.93"}
        pins |= {"nvjitlink": "12.8.93", "nccl": "2.28.9"}
        marker = 'platform_system == "Linux" and platform_machine == "x86_64"'
        requires = [f"nvidia-{name}-cu12=={pin}; {marker}" for name, pin in pins.items()]
        self.bare_torch("2.11.0+cu128", "12.8", requires=requires, files=files, record=True)
        return self

    def companion(self, name, version, torch=None):
        files = {f"{name}/__init__.py": "", f"{name}/version.py": f"__version__ = '{version}'\n"}
        self.install(name, version, files, [f"torch (=={torch})"] if torch else [])

    def onnxruntime(self, name="onnxruntime-gpu", version="1.22.0", needs=None):
        files = {
            "onnxruntime/__init__.py": "",
            f"onnxruntime/capi/onnxruntime_pybind11_state.{TAG}.so": library(text=[name]),
        }
        if name == "onnxruntime-gpu":
            needs = needs or ["libcublasLt.so.12", "libcudart.so.12", "libcudnn.so.9"]
            files["onnxruntime/capi/libonnxruntime_providers_cuda.so"] = library(needs=needs)
        self.install(name, version, files)

    def ctranslate2(self, version, cudnn):
        soname = f"libcudnn-463fd6d5.so.{cudnn}"
        parts = ("ops_infer", "cnn_infer") if cudnn[0] == "8" else CUDNN_PARTS
        core = "libctranslate2-d3638643.so"
        files = {
            "ctranslate2/__init__.py": "",
            f"ctranslate2/_ext.{TAG}.so": library(
                needs=[core], rpath="$ORIGIN/../ctranslate2.libs"
            ),
            f"ctranslate2.libs/{core}": library(core, needs=[soname]),
            f"ctranslate2.libs/{soname}": library(soname, text=[f"libcudnn_{p}.so" for p in parts]),
        }
        self.install("ctranslate2", version, files)

    def opencv(self, name="opencv-python", version="4.10.0.84", cuda="NO", installer="pip", **how):
        """Without a name it is a build from source, which has no metadata."""
        information = f"General configuration for OpenCV {version.rsplit('.', 1)[0]} ====\n"
        information += f"  {name}\n  NVIDIA CUDA:    {cuda}\n"
        files = {"cv2/__init__.py": "", "cv2/cv2.abi3.so": library(text=[information], **how)}
        if name:
            self.install(name, version, files, installer=installer)
        for path, content in files.items():
            self.write(path, content)

    def extension(self, name, version="1.0", requires=("torch",), **features):
        files = {f"{name}/__init__.py": "", f"{name}/_C.{TAG}.so": library(**features)}
        self.install(name, version, files, requires)
        return f"{self.site}/{name}/_C.{TAG}.so"


class Venv(Site):
    """An active virtual environment on the system's Python 3.12."""

    def __init__(self, machine, prefix="/home/ada/venv", config=""):
        super().__init__(machine, f"{prefix}/lib/python3.12/site-packages")
        self.prefix = prefix
        self.python = f"{prefix}/bin/python3"
        self.pip = f"{self.python} -m pip"
        machine.write("/usr/bin/python3.12", program())
        machine.link(self.python, "/usr/bin/python3.12")
        machine.write(f"{prefix}/pyvenv.cfg", f"home = /usr/bin\nversion = 3.12.3\n{config}")
        machine.env["VIRTUAL_ENV"] = prefix


class Conda(Site):
    def __init__(self, machine, prefix="/home/ada/miniforge3/envs/ml"):
        super().__init__(machine, f"{prefix}/lib/python3.12/site-packages")
        self.prefix = prefix
        machine.write(f"{prefix}/bin/python3.12", program(rpath="$ORIGIN/../lib"))
        machine.link(f"{prefix}/bin/python3", "python3.12")
        machine.write(f"{prefix}/conda-meta/python-3.12.7-h0_cpython.json", "{}")
        machine.env["CONDA_PREFIX"] = prefix


def commands(report, finding):
    return [step["command"] for step in report.finding(finding)["fix"] if step["command"]]


def consequences(report, finding):
    return [effect["id"] for effect in report.finding(finding)["consequences"]]


def remarks(report):
    """The ids of all findings, notes too, but for the note that these machines have no nvcc."""
    return [id for id in report.ids if id != "nvcc-missing"]
