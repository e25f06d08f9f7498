#include "host/disk.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/path.hpp"
#include "base/text.hpp"
#include "host/permissions.hpp"
#include "host/sharing.hpp"
#include "host/windows/win32.hpp"

namespace accelup::disk {
namespace {

using win32::Handle;
using win32::long_path;

Error cannot_write(const std::string& path) {
  const DWORD code = ::GetLastError();
  Error error{msg("disk.cannot_write", {{"path", path}, {"reason", win32::reason_for(code)}})};
  if (code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL) error.hint = msg("disk.full_hint");
  if (code == ERROR_ACCESS_DENIED || code == ERROR_WRITE_PROTECT)
    error.hint = msg("disk.denied_hint");
  if (code == ERROR_SHARING_VIOLATION) error.hint = msg("disk.in_use_hint");
  return error;
}

Error cannot_read(const std::string& path) {
  const std::string reason = win32::reason_for(::GetLastError());
  return {msg("disk.cannot_read", {{"path", path}, {"reason", reason}})};
}

std::optional<Error> checked(bool is_done, const std::string& path) {
  return is_done ? std::nullopt : std::optional(cannot_write(path));
}

/// A virus scanner or the search indexer holds a new file for a moment, and with it the folder.
template <class Attempt>
bool patiently(Attempt attempt) {
  // What one wait did not outlast is a running program, which holds many more files.
  static std::atomic<bool> has_waited_in_vain = false;
  const DWORD longest = has_waited_in_vain ? 16 : 4096;
  for (DWORD pause = 2; !attempt(); pause *= 2) {
    const DWORD code = ::GetLastError();
    if (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED &&
        code != ERROR_LOCK_VIOLATION && code != ERROR_DIR_NOT_EMPTY) {
      return false;
    }
    if (pause > longest) {
      has_waited_in_vain = true;
      return false;
    }
    ::Sleep(pause);
  }
  return true;
}

bool is_absence(DWORD code) { return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND; }

bool set_attributes(const Handle& file, DWORD attributes) {
  FILE_BASIC_INFO info{};
  info.FileAttributes = attributes;
  return ::SetFileInformationByHandle(file.get(), FileBasicInfo, &info, sizeof info) != FALSE;
}

/// A read-only file cannot be deleted, and its other hard links are to stay read-only.
bool remove_one(const std::string& path, DWORD attributes) {
  const bool is_read_only = (attributes & FILE_ATTRIBUTE_READONLY) != 0;
  Handle file =
      win32::open_shared(path, DELETE | (is_read_only ? FILE_WRITE_ATTRIBUTES : 0U), OPEN_EXISTING,
                         FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file) return is_absence(::GetLastError());
  if (is_read_only) set_attributes(file, FILE_ATTRIBUTE_NORMAL);
  FILE_DISPOSITION_INFO gone{TRUE};
  const BOOL is_done =
      ::SetFileInformationByHandle(file.get(), FileDispositionInfo, &gone, sizeof gone);
  const DWORD code = ::GetLastError();
  if (is_read_only) set_attributes(file, FILE_ATTRIBUTE_READONLY);
  file.close();
  ::SetLastError(code);
  return is_done != FALSE;
}

/// Windows refuses to open a file for writing while it is mapped as code.
bool is_running(const std::string& path) {
  const Handle about = win32::open_shared(path, FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES);
  const DWORD attributes = ::GetFileAttributesW(long_path(path).c_str());
  // Being read-only would be the first reason to refuse.
  const bool is_read_only = about && (attributes & FILE_ATTRIBUTE_READONLY) != 0;
  if (is_read_only) set_attributes(about, FILE_ATTRIBUTE_NORMAL);
  const Handle writer = win32::open_shared(path, GENERIC_WRITE);
  const bool is_refused = !writer && ::GetLastError() == ERROR_SHARING_VIOLATION;
  if (is_read_only) set_attributes(about, attributes);
  return is_refused;
}

HANDLE handle_of(intptr_t number) { return std::bit_cast<HANDLE>(number); }

}  // namespace

Result<File> File::open(const std::string& path, int flags, uint32_t mode) {
  const auto disposition = static_cast<DWORD>(flags);
  const bool only_reads = disposition == OPEN_EXISTING;
  Handle file;
  patiently([&] {
    Handle opened = win32::open_shared(
        path, only_reads ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE, disposition, mode);
    if (opened) file = std::move(opened);
    // Here a refusal is the folder's rights, which no wait changes.
    return file || ::GetLastError() == ERROR_ACCESS_DENIED;
  });
  if (!file) return only_reads ? cannot_read(path) : cannot_write(path);
  return File(std::bit_cast<intptr_t>(file.release()), path);
}

Result<File> File::open_to_read(const std::string& path) { return open(path, OPEN_EXISTING, 0); }
Result<File> File::open_to_append(const std::string& path) { return open(path, OPEN_ALWAYS, 0); }
Result<File> File::create(const std::string& path, Access access) {
  return open(path, CREATE_NEW,
              FILE_FLAG_OPEN_REPARSE_POINT | (access.is_writable ? 0U : FILE_ATTRIBUTE_READONLY));
}

File::~File() {
  if (handle_ != -1) ::CloseHandle(handle_of(handle_));
}

uint64_t File::size() const {
  LARGE_INTEGER bytes{};
  ::GetFileSizeEx(handle_of(handle_), &bytes);
  return static_cast<uint64_t>(bytes.QuadPart);
}

Result<size_t> File::read_at(uint64_t offset, std::span<char> buffer) const {
  const ptrdiff_t count = win32::read_at(handle_of(handle_), offset, buffer.data(), buffer.size());
  if (count < 0) return cannot_read(path_);
  return static_cast<size_t>(count);
}

std::optional<Error> File::write(std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    // This offset means the end. The file's own position follows other threads' reads.
    OVERLAPPED end{};
    end.Offset = end.OffsetHigh = MAXDWORD;
    const auto size = static_cast<DWORD>(std::min<size_t>(bytes.size(), MAXLONG));
    if (::WriteFile(handle_of(handle_), bytes.data(), size, &count, &end) == FALSE) {
      return cannot_write(path_);
    }
  }
  return std::nullopt;
}

// Only ReFS can, and hard links serve there too.
bool File::clone_from(const File& /*other*/) { return false; }

std::optional<Error> File::flush() {
  return checked(::FlushFileBuffers(handle_of(handle_)) != FALSE, path_);
}

std::optional<Error> File::close(std::optional<int64_t> modified) {
  HANDLE file = handle_of(std::exchange(handle_, -1));
  // A time outside these years would overflow, or mean "stop keeping times".
  if (modified && *modified >= 0 && *modified < (int64_t{1} << 36U)) {
    const auto ticks = (*modified + win32::seconds_until_1970) * win32::ticks_per_second;
    const auto time = std::bit_cast<FILETIME>(ticks);
    ::SetFileTime(file, nullptr, nullptr, &time);
  }
  return checked(::CloseHandle(file) != FALSE, path_);
}

std::optional<Error> make_folder(const std::string& path) {
  if (::CreateDirectoryW(long_path(path).c_str(), nullptr) != FALSE) return std::nullopt;
  if (is_absence(::GetLastError()) && path::parent(path) != path) {
    if (auto error = make_folder(path::parent(path))) return error;
    if (::CreateDirectoryW(long_path(path).c_str(), nullptr) != FALSE) return std::nullopt;
  }
  Error error = cannot_write(path);
  return files().is_folder(path) ? std::nullopt : std::optional(std::move(error));
}

// A symbolic link needs a right that most users lack.
std::optional<Error> make_link(const std::string& /*target*/, const std::string& path) {
  ::SetLastError(ERROR_PRIVILEGE_NOT_HELD);
  return cannot_write(path);
}

std::optional<Error> make_hard_link(const std::string& from, const std::string& to) {
  return checked(
      ::CreateHardLinkW(long_path(to).c_str(), long_path(from).c_str(), nullptr) != FALSE, to);
}

std::optional<Error> move(const std::string& from, const std::string& to) {
  if (const auto old = files().stat(to)) {
    if (old->type == FileType::folder && ::RemoveDirectoryW(long_path(to).c_str()) == FALSE) {
      return cannot_write(to);
    }
    if (old->type == FileType::regular && (old->mode & 0200U) == 0) {
      if (auto error = remove(to)) return error;
    }
  }
  const auto rename = [&] {
    return ::MoveFileExW(long_path(from).c_str(), long_path(to).c_str(),
                         MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != FALSE;
  };
  if (patiently(rename)) return std::nullopt;
  // Windows denies a rename whose target, or any file in whose folder, is open.
  const bool is_denied = ::GetLastError() == ERROR_ACCESS_DENIED;
  Error error = cannot_write(to);
  if (is_denied && files().exists(from)) error.hint = msg("disk.in_use_hint");
  return error;
}

bool exchange(const std::string& /*left*/, const std::string& /*right*/) { return false; }

std::optional<Error> remove(const std::string& path) {
  const DWORD attributes = ::GetFileAttributesW(long_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return checked(is_absence(::GetLastError()), path);
  std::optional<Error> first;
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !files().read_link(path)) {
    for (const std::string& name : files().names_in(path)) {
      if (auto error = remove(path + "/" + name); !first) first = std::move(error);
    }
  }
  return first ? first : checked(patiently([&] { return remove_one(path, attributes); }), path);
}

std::optional<uint64_t> free_space(const std::string& path) {
  ULARGE_INTEGER available{};
  if (!files().is_folder(path) && path::parent(path) != path) return free_space(path::parent(path));
  const std::wstring folder = long_path(path);
  if (::GetDiskFreeSpaceExW((folder.ends_with(L'\\') ? folder : folder + L'\\').c_str(), &available,
                            nullptr, nullptr) == FALSE) {
    return std::nullopt;
  }
  return available.QuadPart;
}

std::optional<std::string> running_file_in(const std::string& folder) {
  std::optional<std::string> running;
  walk(folder, [&](const std::string& name) {
    const std::string lower = to_lower(name);
    const std::string file = folder + "/" + name;
    const bool is_code =
        lower.ends_with(".dll") || lower.ends_with(".exe") || lower.ends_with(".pyd");
    // A scanner that reads it gives the same refusal, but not for long.
    for (DWORD pause = 2; is_code && !running && is_running(file); pause *= 2) {
      if (pause > 1024) {
        running = file;
      } else {
        ::Sleep(pause);
      }
    }
    return running ? std::optional(Error{}) : std::nullopt;
  });
  return running;
}

void wait_until_readable(const std::string& file) { static_cast<void>(File::open_to_read(file)); }

Result<Lock> Lock::acquire(const std::string& path, const std::function<void()>& on_wait) {
  if (auto error = make_folder(path::parent(path))) return *error;
  Handle file;
  patiently([&] {
    file = win32::open_shared(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, 0);
    return file || ::GetLastError() == ERROR_ACCESS_DENIED;
  });
  if (!file) return cannot_write(path);
  const auto take = [&](DWORD flags) {
    OVERLAPPED start{};
    return ::LockFileEx(file.get(), LOCKFILE_EXCLUSIVE_LOCK | flags, 0, 1, 0, &start) != FALSE;
  };
  if (!take(LOCKFILE_FAIL_IMMEDIATELY)) {
    on_wait();
    if (!take(0)) return cannot_write(path);
  }
  return Lock(std::bit_cast<intptr_t>(file.release()), {});
}

bool Lock::is_held(const std::string& path) {
  const Handle file = win32::open_shared(path, GENERIC_READ);
  OVERLAPPED start{};
  return file && ::LockFileEx(file.get(), LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &start) == FALSE;
}

Lock::~Lock() {
  if (handle_ != -1) ::CloseHandle(handle_of(handle_));
}

// A file takes its folder's rights, and accelup's folders are in the user's own profile.
void copy_permissions(const std::string& /*from*/, const std::string& /*to*/) {}
void make_private(const std::string& /*file*/) {}

}  // namespace accelup::disk
