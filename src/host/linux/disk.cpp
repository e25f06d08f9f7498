#include "host/disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <thread>

#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup::disk {
namespace {

// These are newer than the oldest kernel headers that a release is built with.
constexpr unsigned long clone_request = 0x40049409;  // FICLONE
constexpr unsigned exchange_flag = 2;                // RENAME_EXCHANGE
#if defined(__x86_64__) && !defined(SYS_renameat2)
constexpr long SYS_renameat2 = 316;
#elif defined(__aarch64__) && !defined(SYS_renameat2)
constexpr long SYS_renameat2 = 276;
#endif

std::string reason_for(int code) { return std::generic_category().message(code); }

Error cannot_write(const std::string& path) {
  const int code = errno;
  Error error{msg("disk.cannot_write", {{"path", path}, {"reason", reason_for(code)}})};
  if (code == ENOSPC || code == EDQUOT) error.hint = msg("disk.full_hint");
  if (code == EACCES || code == EROFS) error.hint = msg("disk.denied_hint");
  return error;
}

Error cannot_read(const std::string& path) {
  return {msg("disk.cannot_read", {{"path", path}, {"reason", reason_for(errno)}})};
}

std::optional<Error> checked(int status, const std::string& path) {
  return status == 0 ? std::nullopt : std::optional(cannot_write(path));
}

/// Lustre and some NFS mounts have no locks, but make a link atomically. This one names its owner.
std::optional<Error> claim(const std::string& link, const std::function<void()>& on_wait) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::string here = std::string(host.data()) + " ";
  for (bool has_waited = false;; has_waited = true) {
    if (::symlink((here + std::to_string(::getpid())).c_str(), link.c_str()) == 0) return {};
    if (errno != EEXIST) return cannot_write(link);
    const std::string owner = files().read_link(link).value_or("");
    const auto process = parse_number(after(owner, " "));
    if (!owner.empty() && !owner.starts_with(here)) {
      return Error{msg("disk.locked_elsewhere", {{"owner", owner}}),
                   msg("disk.unlock_hint", {{"path", link}})};
    }
    if (process && ::kill(static_cast<pid_t>(*process), 0) != 0 && errno == ESRCH) {
      ::unlink(link.c_str());
      continue;
    }
    if (!has_waited) on_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

Result<File> File::open(const std::string& path, int flags, uint32_t mode) {
  // Past `ulimit -f`, a write should fail as on a full disk and not end the process.
  [[maybe_unused]] static const auto former = std::signal(SIGXFSZ, [](int) {});
  const int number = ::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode);
  if (number < 0) return flags == O_RDONLY ? cannot_read(path) : cannot_write(path);
  return File(number, path);
}

Result<File> File::open_to_read(const std::string& path) { return open(path, O_RDONLY, 0); }

Result<File> File::open_to_append(const std::string& path) {
  return open(path, O_RDWR | O_CREAT | O_APPEND, 0666);
}

Result<File> File::create(const std::string& path, Access access) {
  return open(path, O_WRONLY | O_CREAT | O_EXCL,
              0444U | (access.is_writable ? 0222U : 0U) | (access.is_executable ? 0111U : 0U));
}

File::~File() {
  if (handle_ >= 0) ::close(static_cast<int>(handle_));
}

uint64_t File::size() const {
  struct stat status{};
  ::fstat(static_cast<int>(handle_), &status);
  return static_cast<uint64_t>(status.st_size);
}

Result<size_t> File::read_at(uint64_t offset, std::span<char> buffer) const {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count = ::pread(static_cast<int>(handle_), &buffer[done], buffer.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return cannot_read(path_);
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

std::optional<Error> File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(static_cast<int>(handle_), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return cannot_write(path_);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return std::nullopt;
}

bool File::clone_from(const File& other) {
  return ::ioctl(static_cast<int>(handle_), clone_request, static_cast<int>(other.handle_)) == 0;
}

std::optional<Error> File::flush() {
  if (::fdatasync(static_cast<int>(handle_)) == 0 || errno == EINVAL) return std::nullopt;
  return cannot_write(path_);
}

std::optional<Error> File::close(std::optional<int64_t> modified) {
  const int number = static_cast<int>(std::exchange(handle_, -1));
  if (modified) {
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {*modified, 0}}};
    ::futimens(number, times.data());
  }
  return checked(::close(number), path_);
}

std::optional<Error> make_folder(const std::string& path) {
  if (::mkdir(path.c_str(), 0777) == 0) return std::nullopt;
  if (errno == ENOENT && path::parent(path) != path) {
    if (auto error = make_folder(path::parent(path))) return error;
    if (::mkdir(path.c_str(), 0777) == 0) return std::nullopt;
  }
  Error error = cannot_write(path);
  return files().is_folder(path) ? std::nullopt : std::optional(std::move(error));
}

std::optional<Error> make_link(const std::string& target, const std::string& path) {
  return checked(::symlink(target.c_str(), path.c_str()), path);
}

std::optional<Error> make_hard_link(const std::string& from, const std::string& to) {
  return checked(::link(from.c_str(), to.c_str()), to);
}

std::optional<Error> move(const std::string& from, const std::string& to) {
  return checked(std::rename(from.c_str(), to.c_str()), to);
}

bool exchange(const std::string& left, const std::string& right) {
  return ::syscall(SYS_renameat2, AT_FDCWD, left.c_str(), AT_FDCWD, right.c_str(), exchange_flag) ==
         0;
}

std::optional<Error> remove(const std::string& path) {
  if (::unlink(path.c_str()) == 0 || errno == ENOENT) return std::nullopt;
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return cannot_write(path);
  if ((status.st_mode & S_IRWXU) != S_IRWXU) ::chmod(path.c_str(), status.st_mode | S_IRWXU);
  std::optional<Error> first;
  for (const std::string& name : files().names_in(path)) {
    if (auto error = remove(path + "/" + name); !first) first = std::move(error);
  }
  return first ? first : checked(::rmdir(path.c_str()), path);
}

std::optional<uint64_t> free_space(const std::string& path) {
  struct statvfs status{};
  if (::statvfs(path.c_str(), &status) != 0) {
    return errno == ENOENT && path::parent(path) != path ? free_space(path::parent(path))
                                                         : std::nullopt;
  }
  // Some network and FUSE file systems report no size at all.
  if (status.f_blocks == 0) return std::nullopt;
  return uint64_t{status.f_bavail} * status.f_frsize;
}

Result<Lock> Lock::acquire(const std::string& path, const std::function<void()>& on_wait) {
  if (auto error = make_folder(path::parent(path))) return *error;
  const int number = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (number < 0) return cannot_write(path);
  Lock lock(number, {});
  if (::flock(number, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) {
    on_wait();
    while (::flock(number, LOCK_EX) != 0) {
      if (errno != EINTR) return cannot_write(path);
    }
    return lock;
  }
  if (auto error = claim(path + ".owner", on_wait)) return *error;
  lock.claim_ = path + ".owner";
  return lock;
}

bool Lock::is_held(const std::string& path) {
  const Lock trial(::open(path.c_str(), O_RDONLY | O_CLOEXEC), {});
  if (trial.handle_ < 0 || ::flock(static_cast<int>(trial.handle_), LOCK_SH | LOCK_NB) == 0)
    return false;
  return errno == EWOULDBLOCK || is_taken(path + ".owner");
}

Lock::~Lock() {
  if (!claim_.empty()) ::unlink(claim_.c_str());
  if (handle_ >= 0) ::close(static_cast<int>(handle_));
}

}  // namespace accelup::disk
