// Compiles only if accelup's declarations of NVML are laid out and called as NVIDIA's are.
#include <nvml.h>

#include <cstddef>
#include <type_traits>

#include "vendors/nvidia/nvml_api.hpp"

using namespace accelup::nvml;

// NVIDIA's types in terms of ours.
template <class T>
struct Ours : std::type_identity<T> {};
template <>
struct Ours<nvmlReturn_t> : std::type_identity<Status> {};
template <>
struct Ours<nvmlDevice_st> : std::remove_pointer<Handle> {};
template <>
struct Ours<nvmlPciInfo_t> : std::type_identity<PciInfo> {};
template <>
struct Ours<nvmlMemory_t> : std::type_identity<Memory> {};
template <class T>
struct Ours<T*> : std::add_pointer<typename Ours<T>::type> {};
template <class Result, class... Arguments>
struct Ours<Result(Arguments...)>
    : std::type_identity<typename Ours<Result>::type(typename Ours<Arguments>::type...)> {};

#define SAME_CALL(ours, theirs) static_assert(std::is_same_v<ours, Ours<decltype(theirs)>::type>)
SAME_CALL(Init, nvmlInit_v2);
SAME_CALL(ErrorString, nvmlErrorString);
SAME_CALL(GetSystemText, nvmlSystemGetDriverVersion);
SAME_CALL(GetCudaVersion, nvmlSystemGetCudaDriverVersion_v2);
SAME_CALL(GetCount, nvmlDeviceGetCount_v2);
SAME_CALL(GetHandle, nvmlDeviceGetHandleByIndex_v2);
SAME_CALL(GetDeviceText, nvmlDeviceGetName);
SAME_CALL(GetDeviceText, nvmlDeviceGetUUID);
SAME_CALL(GetCapability, nvmlDeviceGetCudaComputeCapability);
SAME_CALL(GetPciInfo, nvmlDeviceGetPciInfo_v3);
SAME_CALL(GetMemory, nvmlDeviceGetMemoryInfo);

static_assert(sizeof(Status) == sizeof(nvmlReturn_t) && success == NVML_SUCCESS);
static_assert(NVML_ERROR_DRIVER_NOT_LOADED == 9 && NVML_ERROR_LIB_RM_VERSION_MISMATCH == 18);
static_assert(sizeof(PciInfo) == sizeof(nvmlPciInfo_t) && sizeof(Memory) == sizeof(nvmlMemory_t));
static_assert(offsetof(PciInfo, domain) == offsetof(nvmlPciInfo_t, domain));
static_assert(offsetof(PciInfo, bus) == offsetof(nvmlPciInfo_t, bus));
static_assert(offsetof(PciInfo, device) == offsetof(nvmlPciInfo_t, device));
static_assert(offsetof(Memory, total) == offsetof(nvmlMemory_t, total));
