#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"
#include "host/file_system.hpp"

// Changing this machine's files. Each error names the path and the system's reason.
namespace accelup::disk {

/// This machine's files, for reading. `real_path` and `resolved` remember the links that they meet.
const FileSystem& files();

struct Access {
  bool is_writable = true;
  bool is_executable = false;
};

class File {
 public:
  static Result<File> open_to_read(const std::string& path);
  /// Creates it if need be. It can be read too.
  static Result<File> open_to_append(const std::string& path);
  /// Fails if anything is there, so it never writes through a link.
  static Result<File> create(const std::string& path, Access access);

  File(File&& other) noexcept
      : handle_(std::exchange(other.handle_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] uint64_t size() const;
  /// Fewer bytes than fit only at the end of the file. Safe from several threads.
  Result<size_t> read_at(uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::optional<Error> write(std::string_view bytes);
  /// Shares another file's blocks, if the file system can.
  [[nodiscard]] bool clone_from(const File& other);
  /// Waits until the bytes would survive a power cut.
  [[nodiscard]] std::optional<Error> flush();
  /// Sets the modification time, if one is given. NFS reports a full disk only here.
  [[nodiscard]] std::optional<Error> close(std::optional<int64_t> modified = std::nullopt);

 private:
  File(intptr_t handle, std::string path) : handle_(handle), path_(std::move(path)) {}
  static Result<File> open(const std::string& path, int flags, uint32_t mode);

  intptr_t handle_;
  std::string path_;
};

/// With its parents. It may exist.
[[nodiscard]] std::optional<Error> make_folder(const std::string& path);
[[nodiscard]] std::optional<Error> make_link(const std::string& target, const std::string& path);
[[nodiscard]] std::optional<Error> make_hard_link(const std::string& from, const std::string& to);
/// Replaces a file or an empty folder in one step.
[[nodiscard]] std::optional<Error> move(const std::string& from, const std::string& to);
/// Swaps two folders in one step, if the file system can.
[[nodiscard]] bool exchange(const std::string& left, const std::string& right);
/// A file, a link or a whole folder. It may be absent. No link is followed.
std::optional<Error> remove(const std::string& path);
/// Whether anything has that name, a dangling link included.
bool is_taken(const std::string& path);
/// On the file system that holds a path, or would.
std::optional<uint64_t> free_space(const std::string& path);

/// A clone where that works. The modification time goes along.
[[nodiscard]] std::optional<Error> copy_file(const std::string& from, const std::string& to,
                                             Access access);
/// A new file, in a folder that nobody sees yet.
[[nodiscard]] std::optional<Error> write_file(const std::string& path, std::string_view bytes,
                                              Access access = {});
/// Leaves the old content or the new, even after a power cut. Makes the folder.
[[nodiscard]] std::optional<Error> replace_file(const std::string& path, std::string_view bytes);
/// Calls `visit` with the relative path of each file and link below a folder, until one fails.
std::optional<Error> walk(const std::string& folder,
                          const std::function<std::optional<Error>(const std::string&)>& visit);

/// Excludes other processes, on other NFS clients too, until it or its process ends.
class Lock {
 public:
  /// `on_wait` is called once if another process holds it.
  static Result<Lock> acquire(const std::string& path, const std::function<void()>& on_wait);
  /// Whether another holds it now. Nothing is made.
  static bool is_held(const std::string& path);

  Lock(Lock&& other) noexcept
      : handle_(std::exchange(other.handle_, -1)), claim_(std::exchange(other.claim_, {})) {}
  Lock& operator=(Lock&&) = delete;
  ~Lock();

 private:
  Lock(intptr_t handle, std::string claim) : handle_(handle), claim_(std::move(claim)) {}

  intptr_t handle_;
  std::string claim_;  ///< The link that stands in where the file system has no locks.
};

}  // namespace accelup::disk
