#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/start_gate.hpp"
#include "base/text.hpp"
#include "host/hash.hpp"
#include "host/system.hpp"
#include "transfer/limits.hpp"
#include "transfer/local_files.hpp"
#include "transfer/requests.hpp"
#include "transfer/supply.hpp"
#include "transfer/unpack.hpp"

namespace accelup::transfer {
namespace {

using namespace std::chrono_literals;

constexpr size_t downloads_at_once = 4;
/// Each thread has buffers outside the decoders' budget.
constexpr size_t most_threads = 16;

struct Item {
  Item(size_t place, const Job& described, const std::atomic<bool>& is_stopped)
      : index(place), job(described), arrival(is_stopped) {}

  size_t index;
  const Job& job;
  Arrival arrival;
  uint64_t weight = 0;  ///< Its size, as far as that is known at the start.
  std::string partial;  ///< Empty for a local file.
  bool is_spoilt = false;
  std::atomic<bool> is_done = false;
};

std::string partial_name(const Job& job) {
  if (job.sha256 && is_sha256(*job.sha256)) return *job.sha256;
  Sha256 hash;
  hash.add(without_credentials(job.location));
  return "url-" + hash.hex();
}

std::optional<Error> keep_archive(const Item& item, const std::string& path) {
  return publish(path, [&](const std::string& draft) -> std::optional<Error> {
    // The user's own file is copied, so that no later write to one name changes the other.
    if (item.partial.empty()) return disk::copy_file(item.job.location, draft, {});
    if (!disk::make_hard_link(item.partial, draft)) return std::nullopt;
    return disk::copy_file(item.partial, draft, {});
  });
}

/// Suppliers download or read, and hash. Unpackers follow them. Both take the largest job first,
/// and a supplier never waits for an unpacker.
class Batch {
 public:
  Batch(const std::vector<Job>& jobs, const Settings& settings, const Observer& observer)
      : settings_(settings), observer_(observer) {
    std::map<std::string, int> uses;
    for (const Job& job : jobs) {
      Item& item = items_.emplace_back(items_.size(), job, is_stopped_);
      if (job.size) item.arrival.expect(*job.size);
      if (is_url(job.location)) {
        std::string name = partial_name(job);
        if (const int earlier = uses[name]++; earlier > 0) name += "-" + std::to_string(earlier);
        item.partial = path::join(settings.partial_folder, name);
      } else if (const auto info = disk::files().stat(job.location)) {
        item.arrival.expect(info->size);
      }
      // Those that come without a size, such as TensorRT, are large.
      item.weight = std::min(item.arrival.size().value_or(limits::gigabyte), limits::most_bytes);
      total_weight_ += item.weight;
      queue_.push_back(&item);
    }
    std::ranges::stable_sort(queue_, std::greater(), &Item::weight);
  }

  std::optional<Failure> run() {
    std::vector<Task> tasks(std::min(queue_.size(), downloads_at_once), [&] { supply_all(); });
    // More than there are cores, since some wait for their downloads.
    tasks.insert(tasks.end(), std::min({queue_.size(), cores_ + downloads_at_once, most_threads}),
                 [&] { unpack_all(); });
    auto work = std::async(std::launch::async | std::launch::deferred,
                           StartGate().before([&] { run_together(tasks); }));
    while (work.wait_for(100ms) == std::future_status::timeout) report();
    work.get();
    report();
    for (const Item& item : items_) {
      if (item.is_spoilt) remove_partial(item.partial);
    }
    if (exception_) std::rethrow_exception(exception_);
    return failure_;
  }

 private:
  void fail(Failure failure) {
    const std::scoped_lock lock(failure_mutex_);
    if (!is_stopped_.exchange(true)) failure_ = std::move(failure);
  }

  /// An exception must not leave the other threads waiting for this one.
  void guarded(const Task& task) {
    try {
      task();
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (!is_stopped_.exchange(true)) exception_ = std::current_exception();
    }
  }

  void supply_all() {
    http::Client client;
    for (size_t place = next_supplied_++; place < queue_.size(); place = next_supplied_++) {
      Item& item = *queue_[place];
      std::optional<std::string> sha256;
      guarded([&] {
        if (is_stopped_) return;
        const Supply supply{item.job, item.arrival, is_stopped_};
        auto outcome = item.partial.empty() ? supply_local(supply, scheduler_)
                                            : download(supply, item.partial, settings_, client);
        if (outcome) {
          sha256 = std::move(*outcome);
        } else {
          fail(outcome.error());
        }
      });
      item.arrival.settle(std::move(sha256));
    }
  }

  void unpack_all() {
    for (size_t place = next_unpacked_++; place < queue_.size(); place = next_unpacked_++) {
      if (place > 0) give_head_start(*queue_[place - 1]);
      guarded([&] { finish(*queue_[place]); });
    }
  }

  /// Decoders keep their memory to the end, so the larger archive should get its share first.
  void give_head_start(const Item& larger) const {
    constexpr int most_waits = 50;
    for (int waits = 0; waits < most_waits && !is_stopped_; ++waits) {
      if (larger.weight < limits::decoder_memory / 16 || !larger.job.unpack_into ||
          larger.is_done || larger.arrival.consumed > block_size) {
        return;
      }
      std::this_thread::sleep_for(1ms);
    }
  }

  void finish(Item& item) {
    const Job& job = item.job;
    const auto fail_with = [&](Error error) {
      fail(failure_at(job.location, Failure::Kind::other, std::move(error)));
    };
    const size_t share = std::min<uint64_t>(cores_, item.weight * cores_ / (total_weight_ + 1) + 1);
    Result<Tree> tree = Tree{};
    while (item.arrival.follow()) {
      if (!job.unpack_into) continue;
      tree = unpack({job, item.arrival, scheduler_, share, settings_.unpack_limit});
      // Where there is a digest, its verdict comes first: the bytes may not be the archive's.
      if (tree || job.sha256 || is_stopped_ || !item.arrival.is_current()) continue;
      const std::string& key = tree.error().message.key;
      const bool is_disk_at_fault = key.starts_with("disk.") || key == "archive.no_room";
      item.is_spoilt = !item.partial.empty() && !is_disk_at_fault;
      return fail_with(cannot_unpack(job.location, tree.error()));
    }
    auto sha256 = item.arrival.sha256();
    if (!sha256) return;
    if (!tree) return fail_with(cannot_unpack(job.location, tree.error()));
    if (job.keep_as && *job.keep_as != job.location) {
      if (auto error = keep_archive(item, *job.keep_as)) return fail_with(*error);
    }
    if (observer_.on_fetched) {
      const Fetched fetched{std::move(*sha256), item.arrival.available(), std::move(*tree)};
      const std::scoped_lock lock(observer_mutex_);
      if (auto error = observer_.on_fetched(item.index, fetched)) return fail_with(*error);
    }
    if (!item.partial.empty()) remove_partial(item.partial);
    item.is_done = true;
  }

  void report() const {
    if (!observer_.on_progress) return;
    std::vector<Progress> all;
    for (const Item& item : items_) {
      const bool is_done = item.is_done;
      const uint64_t received = item.arrival.available();
      const bool is_consumed = is_done || !item.job.unpack_into;
      all.push_back(
          {.label = item.job.label,
           .size = item.arrival.size(),
           .received = received,
           .unpacked = is_consumed ? received : std::min(received, item.arrival.consumed.load()),
           .is_download = !item.partial.empty(),
           .is_done = is_done});
    }
    observer_.on_progress(all);
  }

  const Settings& settings_;
  const Observer& observer_;
  size_t cores_ = std::clamp<size_t>(usable_cores(), 1, most_threads);
  Scheduler scheduler_{cores_, limits::shared_memory};
  std::atomic<bool> is_stopped_ = false;
  std::deque<Item> items_;
  std::vector<Item*> queue_;
  uint64_t total_weight_ = 0;
  std::atomic<size_t> next_supplied_ = 0;
  std::atomic<size_t> next_unpacked_ = 0;
  std::mutex observer_mutex_;
  std::mutex failure_mutex_;
  std::optional<Failure> failure_;
  std::exception_ptr exception_;
};

}  // namespace

std::optional<Failure> fetch_all(const std::vector<Job>& jobs, const Settings& settings,
                                 const Observer& observer) {
  return Batch(jobs, settings, observer).run();
}

}  // namespace accelup::transfer
