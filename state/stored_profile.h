// A profile in the form that the state folder holds.
#pragma once

#include <string>

#include "kith/v1/progress.pb.h"
#include "state/profile.h"

namespace kith {

// `profile` is null for one that was only mentioned.
v1::StoredProfile ToStored(const std::string& id, const Profile* profile);
// Reads formats 1 and 2.
Profile FromStored(const v1::StoredProfile& stored, Time today);

}  // namespace kith
