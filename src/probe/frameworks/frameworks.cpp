#include "probe/frameworks/frameworks.hpp"

#include <array>

#include "base/lists.hpp"
#include "base/parallel.hpp"

namespace accelup {
namespace {

struct FrameworkProbe {
  const char* module_name;
  FrameworkReading (*probe)(const PythonProcess&, const std::string&);
};

constexpr std::array probes{
    FrameworkProbe{"torch", probe_torch},
    FrameworkProbe{"torchvision", probe_torchvision},
    FrameworkProbe{"torchaudio", probe_torchvision},
    FrameworkProbe{"tensorflow", probe_tensorflow},
    FrameworkProbe{"jaxlib", probe_jax},
    FrameworkProbe{"onnxruntime", probe_onnxruntime},
    FrameworkProbe{"ctranslate2", probe_ctranslate2},
    FrameworkProbe{"paddle", probe_paddle},
    FrameworkProbe{"tensorrt", probe_tensorrt},
    FrameworkProbe{"cv2", probe_opencv},
};

FrameworkReading run(const FrameworkProbe& framework, const PythonProcess& python) {
  const auto modules = python.find_modules(framework.module_name);
  if (modules.empty()) return {};
  FrameworkReading reading = framework.probe(python, modules.front());
  // What an uninstall leaves behind has a folder and no version.
  if (reading.frameworks.empty() ||
      (!reading.frameworks.front().version && !reading.frameworks.front().backend))
    return {};
  for (size_t index = 1; index < modules.size(); ++index) {
    append(reading.frameworks.front().hidden, framework.probe(python, modules[index]).frameworks);
  }
  return reading;
}

}  // namespace

FrameworkReading probe_frameworks(const PythonProcess& python) {
  std::vector<FrameworkReading> readings(probes.size());
  std::vector<EntryPoint> extensions;
  run_together({[&] {
                  for_each_index(probes.size(), [&](size_t index) {
                    readings[index] = run(probes.at(index), python);
                  });
                },
                [&] { extensions = probe_extensions(python); }});
  FrameworkReading all;
  for (FrameworkReading& reading : readings) {
    append(all.frameworks, std::move(reading.frameworks));
    append(all.entry_points, std::move(reading.entry_points));
  }
  append(all.entry_points, std::move(extensions));
  return all;
}

}  // namespace accelup
