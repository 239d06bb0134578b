#include "infer/models.h"

#include "infer/household/model.h"
#include "infer/partner/model.h"
#include "infer/pattern/model.h"

namespace kith {

const std::shared_ptr<const PartnerModel>& Models::PartnersOrDefault() const {
  if (partners) return partners;
  return learned_partners ? learned_partners : PartnerModel::Default();
}

std::uint64_t Models::fingerprint() const {
  return (partners ? partners : PartnerModel::Default())->fingerprint() ^
         (households ? households->fingerprint() : 0) ^ (patterns ? patterns->fingerprint() : 0);
}

}  // namespace kith
