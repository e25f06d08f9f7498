#include "report/plan_commands.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

/// Double quotes are all that cmd and PowerShell share. Each still expands some characters inside
/// them, so a URL has those as escapes and any other word, such as a GPU's name, goes without.
std::string windows_quoted(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return is_name_character(c) || contains("-./:+@\\", std::string_view(&c, 1));
  });
  if (is_plain) return word;
  std::string text = word;
  if (contains(word, "://")) {
    for (const auto& [mark, escape] :
         {std::pair{"\"", "%22"}, {"$", "%24"}, {"`", "%60"}, {"!", "%21"}}) {
      text = replace_all(text, mark, escape);
    }
  } else {
    std::erase_if(text, [](char c) { return c == '"' || c == '$' || c == '`' || c == '%'; });
  }
  return "\"" + text + "\"";
}

std::vector<std::string> target_flags(const Plan& plan, const PlanContext& context) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const std::optional<std::string>& value) {
    if (value) append(flags, {flag, *value});
  };
  if (context.from != "-") add("--from", context.from);
  for (const std::string& gpu : context.given.gpus) add("--gpu", gpu);
  const bool replaces_driver = std::ranges::any_of(plan.notes, [](const Message& note) {
    return is_one_of(note.key, {"system.driver_replaced", "windows.plan_driver_too_old"});
  });
  if (!replaces_driver) add("--driver", context.given.driver);
  return flags;
}

}  // namespace

std::string command_line(const std::vector<std::string>& words, Os os) {
  if (os != Os::windows) return shell_line(words);
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(windows_quoted(word));
  return join(quoted, " ");
}

std::vector<std::string> native_specs(const Plan& plan) {
  const bool has_toolkit = !plan.packages.empty() && plan.packages.front().name == "cuda";
  std::vector<std::string> specs;
  for (const Choice& choice : plan.packages) {
    if (is_python_package(choice.name) || choice.is_installed) continue;
    // The toolkit settles the variant.
    specs.push_back(
        choice.name + "@" + choice.version.text() +
        ((has_toolkit && choice.cuda) || choice.variant.empty() ? "" : "+" + choice.variant));
  }
  return specs;
}

std::vector<std::string> commands_of(const Snapshot& machine, const Plan& plan,
                                     const PlanContext& context, PythonTool tool) {
  const Os os = machine.system.os;
  std::vector<std::string> commands;
  if (auto specs = native_specs(plan); !specs.empty()) {
    std::vector<std::string> words{"accelup", "install"};
    append(words, std::move(specs));
    if (!context.components.empty()) append(words, {"--components", join(context.components, ",")});
    append(words, target_flags(plan, context));
    commands.push_back(command_line(words, os));
  }
  auto python = context.python;
  if (python && os == Os::windows) {
    python = path::is_windows(*python) ? std::optional(path::native(*python)) : std::nullopt;
  }
  for (const PipStep& step : plan.pip_steps) {
    std::vector<std::string> words{"pip", "install"};
    if (tool == PythonTool::uv) {
      words.insert(words.begin(), "uv");
      if (python) append(words, {"--python", *python});
    } else if (python && os == Os::windows) {
      // A quoted first word needs `&` in PowerShell, which cmd refuses.
      words.insert(words.begin() + 1, {"--python", *python});
    } else if (python) {
      words.insert(words.begin(), {*python, "-m"});
    }
    append(words, step.requirements);
    if (step.index) append(words, {"--index-url", *step.index});
    commands.push_back(command_line(words, os));
  }
  return commands;
}

PlanCommands commands_for(const Snapshot& machine, const SystemPlan& system,
                          const PlanContext& context) {
  Plan rest = std::get<Plan>(system.solution);
  std::erase_if(rest.packages,
                [&](const Choice& choice) { return has(system.covered, choice.name); });
  PlanCommands commands{system.commands, system.commands};
  append(commands.usual, commands_of(machine, rest, context, PythonTool::pip));
  append(commands.with_uv, commands_of(machine, rest, context, PythonTool::uv));
  return commands;
}

}  // namespace accelup
