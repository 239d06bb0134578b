#include "state/stored_profile.h"

#include "base/text.h"

namespace kith {
namespace {

void Encode(Stamp stamp, v1::StoredProfile::Stamp* stored) {
  stored->set_time(Nanos(stamp.time));
  stored->set_position(stamp.position);
}

Stamp Decode(const v1::StoredProfile::Stamp& stored) {
  return stored.position() == 0 ? Stamp() : Stamp{FromNanos(stored.time()), stored.position()};
}

void Encode(const RowHistory& rows, v1::StoredProfile::Rows* stored) {
  stored->set_table(rows.table);
  Encode(rows.newest, stored->mutable_newest());
  stored->set_deleted(rows.deleted);
  stored->set_missing(rows.missing);
  for (const Stamp insert : rows.inserts) Encode(insert, stored->add_inserts());
  for (const RowHistory::Deletion& deletion : rows.deletions) {
    auto* added = stored->add_deletions();
    Encode(deletion.stamp, added->mutable_stamp());
    added->set_time(Nanos(deletion.time));
    added->set_read_at(Nanos(deletion.read_at));
    added->set_hides(deletion.hides);
  }
}

RowHistory Decode(const v1::StoredProfile::Rows& stored) {
  RowHistory rows{stored.table(), Decode(stored.newest()), stored.deleted(), stored.missing()};
  for (const auto& insert : stored.inserts()) rows.inserts.push_back(Decode(insert));
  for (const auto& deletion : stored.deletions()) {
    rows.deletions.push_back({Decode(deletion.stamp()), FromNanos(deletion.time()),
                              FromNanos(deletion.read_at()), deletion.hides()});
  }
  return rows;
}

}  // namespace

v1::StoredProfile ToStored(const std::string& id, const Profile* profile) {
  v1::StoredProfile stored;
  stored.set_id(id);
  if (!profile) return stored;
  if (profile->created_at) stored.set_created_at(Nanos(*profile->created_at));
  Encode(profile->attributes_stamp, stored.mutable_attributes_stamp());
  for (const Attribute& attribute : profile->attributes) {
    auto* added = stored.add_attributes();
    added->set_name(attribute.name);
    added->set_value(attribute.value);
  }
  Encode(profile->replaced_stamp, stored.mutable_replaced_stamp());
  if (profile->age_replaced_stamp != Stamp())
    Encode(profile->age_replaced_stamp, stored.mutable_age_replaced_stamp());
  for (const Profile::Column& column : profile->columns) {
    auto* added = stored.add_columns();
    added->set_name(column.name);
    Encode(column.stamp, added->mutable_stamp());
  }
  if (profile->age_read_at) stored.set_age_read_at(Nanos(*profile->age_read_at));
  stored.set_age_key(profile->age_key);
  if (profile->consent_stamp != Stamp())
    Encode(profile->consent_stamp, stored.mutable_consent_stamp());
  stored.set_consents(profile->consents);
  if (profile->relationship_stamp != Stamp())
    Encode(profile->relationship_stamp, stored.mutable_relationship_stamp());
  stored.set_status(profile->status);
  stored.set_partner(profile->partner);
  if (profile->household_stamp != Stamp())
    Encode(profile->household_stamp, stored.mutable_household_stamp());
  stored.set_household(profile->household);
  if (profile->activity_stamp != Stamp())
    Encode(profile->activity_stamp, stored.mutable_activity_stamp());
  stored.set_inactive(profile->inactive);
  for (const Time creation : profile->creations) stored.add_creations(Nanos(creation));
  if (profile->erased_at) stored.set_erased_at(Nanos(*profile->erased_at));
  for (const RowHistory& rows : profile->rows) Encode(rows, stored.add_rows());
  return stored;
}

Profile FromStored(const v1::StoredProfile& stored, Time today) {
  Profile profile;
  if (stored.has_created_at()) profile.created_at = FromNanos(stored.created_at());
  profile.attributes_stamp = Decode(stored.attributes_stamp());
  for (const auto& attribute : stored.attributes()) {
    profile.attributes.push_back({attribute.name(), attribute.value()});
  }
  profile.Tidy(today);
  profile.replaced_stamp = Decode(stored.replaced_stamp());
  profile.age_replaced_stamp = Decode(stored.age_replaced_stamp());
  for (const auto& column : stored.columns())
    profile.columns.push_back({column.name(), Decode(column.stamp())});
  if (stored.has_age_read_at()) profile.age_read_at = FromNanos(stored.age_read_at());
  profile.age_key = stored.age_key();
  profile.consent_stamp = Decode(stored.consent_stamp());
  profile.consents = stored.consents();
  profile.relationship_stamp = Decode(stored.relationship_stamp());
  profile.status = stored.status();
  profile.partner = stored.partner();
  profile.household_stamp = Decode(stored.household_stamp());
  if (!MeansUnknown(stored.household())) profile.household = stored.household();
  profile.activity_stamp = Decode(stored.activity_stamp());
  profile.inactive = stored.inactive();
  for (const std::int64_t creation : stored.creations())
    profile.creations.push_back(FromNanos(creation));
  if (stored.has_erased_at()) profile.erased_at = FromNanos(stored.erased_at());
  for (const auto& rows : stored.rows()) profile.rows.push_back(Decode(rows));

  // In format 1, one event gave all the attributes.
  if (!stored.has_replaced_stamp() && profile.attributes_stamp != Stamp()) {
    profile.replaced_stamp = profile.attributes_stamp;
    if (profile.age.stated()) profile.age_replaced_stamp = profile.attributes_stamp;
    profile.age_read_at = profile.attributes_stamp.time;
  }
  return profile;
}

}  // namespace kith
