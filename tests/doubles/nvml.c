// Stands in for libnvidia-ml.so.1, with two GPUs. Each macro tested below adds one fault.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_INIT
#define ON_INIT
#endif
#ifndef ON_SECOND_GPU
#define ON_SECOND_GPU
#endif

typedef struct {
  const char* name;
  int major;
  int minor;
  unsigned bus;
  unsigned long long gibibytes;
} Gpu;

typedef struct {
  char legacy_bus_id[16];
  unsigned domain, bus, device, device_id, subsystem_id;
  char bus_id[32];
} PciInfo;

static const Gpu gpus[] = {{"NVIDIA H100 PCIe", 9, 0, 0x17, 80},
                           {"NVIDIA Z9000", 15, 0, 0xca, 512}};

// Tells the test that this was loaded, and by which process.
__attribute__((constructor)) static void on_load(void) {
  FILE* mark = fopen(MARK_FILE, "w");
  if (mark == NULL) abort();
  fprintf(mark, "%d", getpid());
  fclose(mark);
  ON_LOAD;
}

int nvmlInit_v2(void) {
  ON_INIT;
  return 0;
}

const char* nvmlErrorString(int status) { return status == 15 ? "GPU is lost" : "Unknown Error"; }

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  snprintf(text, size, "570.124.06");
  return 0;
}

int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  *version = 12080;
  return 0;
}

#ifndef WITHOUT_COUNT
int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 2;
  return 0;
}
#endif

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const Gpu** gpu) {
  if (index == 1) {
    ON_SECOND_GPU;
  }
  *gpu = &gpus[index];
  return 0;
}

int nvmlDeviceGetName(const Gpu* gpu, char* text, unsigned size) {
  snprintf(text, size, "%s", gpu->name);
  return 0;
}

int nvmlDeviceGetUUID(const Gpu* gpu, char* text, unsigned size) {
  snprintf(text, size, "GPU-%08x-0000-0000-0000-000000000000", gpu->bus);
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(const Gpu* gpu, int* major, int* minor) {
  *major = gpu->major;
  *minor = gpu->minor;
  return 0;
}

#ifndef WITHOUT_PCI
int nvmlDeviceGetPciInfo_v3(const Gpu* gpu, PciInfo* pci) {
  *pci = (PciInfo){.bus = gpu->bus};
  return 0;
}
#endif

int nvmlDeviceGetMemoryInfo(const Gpu* gpu, unsigned long long* total_free_used) {
  total_free_used[0] = gpu->gibibytes << 30;
  return 0;
}
