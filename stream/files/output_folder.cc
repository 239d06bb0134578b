#include "stream/files/output_folder.h"

#include <fstream>

#include "base/log.h"

namespace kith {

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  for (const std::string& name : names_) std::filesystem::remove(Partial(name), ignored);
}

void OutputFolder::Write(const std::string& name, absl::FunctionRef<void(Append)> fill) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) Fail(name, error);
  if (!status_.ok()) return;
  ShowProgress("writing " + name);
  names_.push_back(name);
  std::ofstream file(Partial(name), std::ios::binary);
  const auto check = [&] {
    if (!file) Fail(name, {errno, std::generic_category()});
  };
  check();
  fill([&](std::string_view text) {
    file << text;
    check();  // at once, since errno belongs to the thread that wrote
  });
  file.close();
  check();
}

absl::Status OutputFolder::Commit() {
  for (const std::string& name : names_) {
    std::error_code error;
    if (status_.ok()) std::filesystem::rename(Partial(name), folder_ / name, error);
    if (error) Fail(name, error);
  }
  return status_;
}

void OutputFolder::Fail(const std::string& name, std::error_code error) {
  if (status_.ok()) {
    status_ = Failure("cannot write {}: {}", (folder_ / name).string(), error.message());
  }
}

}  // namespace kith
