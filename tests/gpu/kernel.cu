// Runs one kernel, and prints what CUDA made of it.
#include <cstdio>

__global__ void store(int* target) { *target = 7; }

int main() {
  int* on_device = nullptr;
  int result = 0;
  cudaError_t status = cudaMalloc(&on_device, sizeof result);
  if (status == cudaSuccess) {
    store<<<1, 1>>>(on_device);
    status = cudaGetLastError();
  }
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("error %d: %s\n", status, cudaGetErrorString(status));
  return result == 7 ? 0 : 1;
}
