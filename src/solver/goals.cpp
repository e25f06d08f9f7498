#include "solver/goals.hpp"

#include "rules/device_fit.hpp"
#include "solver/problem.hpp"

namespace accelup {

std::vector<Goal> goals(const Snapshot& machine) {
  const Goal torch{msg("setup.torch"), {"torch", "torchvision"}};
  const Goal openvino{msg("setup_goal.openvino"), {"openvino"}};
  const Device device = solver::other_vendor_of(machine).value_or(Device());
  if (device.vendor == "ascend") {
    return {{msg("setup.torch"), {"torch-npu"}},
            {msg("setup_goal.mindspore"), {"mindspore"}},
            {msg("setup_goal.vllm"), {"vllm-ascend"}},
            {msg("setup_goal.mindx"), {"mindx-sdk"}},
            {msg("setup_goal.cann"), {"cann"}}};
  }
  if (device.vendor == "amd") return {torch, openvino};
  if (fit::is_xpu(device)) return {openvino, torch};
  if (device.vendor == "intel") {
    return {openvino, {msg("setup_goal.torch_on_cpu"), {"torch@cpu", "torchvision"}}};
  }
  return {torch,
          {msg("setup.tensorflow"), {"tensorflow"}},
          {msg("setup.jax"), {"jax"}},
          {msg("setup.onnxruntime"), {"onnxruntime"}},
          {msg("setup.tensorrt"), {"cuda", "tensorrt"}},
          {msg("setup.compile"), {"cuda", "cudnn"}}};
}

}  // namespace accelup
