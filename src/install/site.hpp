#pragma once

#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/disk.hpp"
#include "host/host.hpp"
#include "host/programs.hpp"
#include "store/config.hpp"
#include "store/entries.hpp"

namespace accelup {

/// How work in progress reaches the user.
struct Listener {
  std::function<void(const Message&)> tell;
  /// Makes a display for one round of downloads, with what to say if they are slow.
  std::function<std::function<void(const std::vector<transfer::Progress>&)>(std::optional<Message>)>
      progress;
  bool is_watching = false;  ///< At a terminal, where the tools' own progress is welcome.
};

/// This machine as a place to install: its home, settings and tools.
class Site {
 public:
  Site(Host given_host, std::string given_home, Config given_config, Listener given_listener);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  /// Waits for other runs, and clears away what a killed one left. Nothing in the home is written
  /// without it, so a dry run does not call it.
  std::optional<Error> lock();
  [[nodiscard]] bool is_locked() const { return lock_.has_value(); }

  /// A new, empty folder that goes when the Site does.
  Result<std::string> scratch();

  /// `own`, and under them what the settings say of indexes and proxies, and then the user's.
  [[nodiscard]] Variables variables_for_tools(Variables own) const;
  /// Runs one of the user's tools. Its failure is an error that quotes its last lines.
  [[nodiscard]] Result<Finished> run(std::vector<std::string> words, const Variables& more = {},
                                     bool is_long = false) const;
  /// Likewise, but a failure is for the caller to judge.
  [[nodiscard]] Result<Finished> attempt(std::vector<std::string> words, const Variables& more = {},
                                         bool is_long = false) const;

  Host host;
  std::string home;
  Config config;
  Listener listener;
  Store store;
  transfer::Settings settings;
  int64_t started = std::time(nullptr);

  std::optional<std::string> mirror;
  bool trusts_mirror = false;
  /// The unpacked bundle that everything comes from, in place of any network.
  std::optional<std::string> bundle;

 private:
  std::optional<disk::Lock> lock_;
  std::vector<std::string> scratch_folders_;
};

Error tool_failure(const std::vector<std::string>& words, const Finished& finished);

}  // namespace accelup
