#include "stream/files/model_folder.h"

#include <fstream>
#include <sstream>

#include "infer/household/model.h"
#include "infer/partner/model.h"
#include "infer/pattern/model.h"
#include "stream/files/output_folder.h"

namespace kith {
namespace {

constexpr std::uintmax_t kMaxModelBytes = 64 << 20;

// Calls visit(file name, model) for each kind.
template <class SomeModels, class Visit>
void ForEachKind(SomeModels& models, Visit visit) {
  visit("partners.model", models.partners);
  visit("households.model", models.households);
  visit("patterns.model", models.patterns);
}

template <class Model>
absl::Status Read(const std::filesystem::path& path, std::shared_ptr<const Model>& model) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    return BadInput("{} cannot be read: {}", path.string(), std::generic_category().message(errno));
  }
  if (std::error_code error; std::filesystem::file_size(path, error) > kMaxModelBytes) {
    return BadInput("{} is too large to be a Kith model", path.string());
  }
  std::ostringstream text;
  text << file.rdbuf();
  auto parsed = Model::Parse(text.view());
  if (!parsed.ok()) return BadInput("{} {}", path.string(), MessageOf(parsed.status()));
  model = *std::move(parsed);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Models> ModelFolder::Load() {
  loaded_ = Versions();
  Models models;
  absl::Status status;
  bool any = false;
  ForEachKind(models, [&](const char* name, auto& model) {
    if (std::error_code error; !std::filesystem::exists(folder_ / name, error) && !error) return;
    any = true;
    status.Update(Read(folder_ / name, model));
  });
  if (!any) {
    return BadInput("{} holds no model, such as the partners.model of `kith train`",
                    folder_.string());
  }
  KITH_RETURN_IF_ERROR(status);
  return models;
}

absl::StatusOr<Models> ModelFolder::LoadLive() {
  KITH_ASSIGN_OR_RETURN(Models models, Load());
  if (models.patterns && !models.patterns->live()) {
    return BadInput("{} reads features of two hops; to serve one, use `kith discover --live`",
                    (folder_ / "patterns.model").string());
  }
  return models;
}

absl::Status ModelFolder::Save(const Models& models) const {
  OutputFolder output(folder_);
  ForEachKind(models, [&](const char* name, const auto& model) {
    if (model) output.Write(name, [&](OutputFolder::Append append) { append(model->ToText()); });
  });
  return output.Commit();
}

std::vector<ModelFolder::FileVersion> ModelFolder::Versions() const {
  std::vector<FileVersion> versions;
  const Models kinds;
  ForEachKind(kinds, [&](const char* name, const auto& /*model*/) {
    std::error_code missing;
    versions.emplace_back(std::filesystem::last_write_time(folder_ / name, missing),
                          std::filesystem::file_size(folder_ / name, missing));
  });
  return versions;
}

}  // namespace kith
