#include "stream/files/model_folder.h"

#include <fstream>
#include <sstream>

#include "stream/files/output_folder.h"

namespace kith {
namespace {

constexpr const char* kFileName = "partners.model";
constexpr std::uintmax_t kMaxModelBytes = 64 << 20;

}  // namespace

absl::StatusOr<std::shared_ptr<const PartnerModel>> ModelFolder::Load() {
  const std::filesystem::path path = folder_ / kFileName;
  loaded_ = Version();
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    return BadInput("{} cannot be read: {}", path.string(), std::generic_category().message(errno));
  }
  if (loaded_.second > kMaxModelBytes) {
    return BadInput("{} is too large to be a Kith model", path.string());
  }
  std::ostringstream text;
  text << file.rdbuf();
  const auto model = PartnerModel::Parse(text.view());
  return model.ok() ? model : BadInput("{} {}", path.string(), MessageOf(model.status()));
}

absl::Status ModelFolder::Save(const PartnerModel& model) const {
  OutputFolder output(folder_);
  output.Write(kFileName, [&](OutputFolder::Append append) { append(model.ToText()); });
  return output.Commit();
}

ModelFolder::FileVersion ModelFolder::Version() const {
  std::error_code missing;
  return {std::filesystem::last_write_time(folder_ / kFileName, missing),
          std::filesystem::file_size(folder_ / kFileName, missing)};
}

}  // namespace kith
