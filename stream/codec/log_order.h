// Makes the stamps of a change feed follow the database's log, which its times alone do not.
#pragma once

#include "kith/v1/progress.pb.h"
#include "stream/codec/record.h"

namespace kith {

// Stamps the events of a partition's next record. `log` is what that partition has shown so far.
void PutInLogOrder(Reading& reading, Origin origin, v1::SnapshotLog& log);

}  // namespace kith
