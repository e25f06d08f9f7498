#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "cli/proving.hpp"
#include "install/entering.hpp"
#include "report/proof.hpp"

namespace accelup::cli {

Result<Answer> run_verify(const Options& options, text::Style style) {
  const auto listed = list_checks(options.words);
  if (!listed) return listed.error();
  if (options.wants_list) {
    return Answer{options.wants_json ? json::check_list(*listed)
                                     : text::check_list(*listed, style)};
  }
  const auto host = open_host(std::nullopt);
  if (!host) return host.error();
  const bool is_chosen = options.name || options.prefix;
  const auto environment = choose_environment(*host, options.name, options.prefix);
  if (is_chosen && !environment) return environment.error();

  auto proof = prove(*host, options, is_chosen ? std::optional(*environment) : std::nullopt,
                     {.words = options.words, .ordinals = options.devices});
  if (!proof) return proof.error();
  if (auto note = note_on_environment(options)) proof->notes.push_back(std::move(*note));
  return Answer{options.wants_json ? json::proof(*proof) : text::proof(*proof, style),
                proof->holds()};
}

}  // namespace accelup::cli
