// `kith evaluate --channel`: how accuracy falls as a channel sees less.
#pragma once

#include "infer/models.h"
#include "stream/files/event_log.h"
#include "study/channel/channel.h"
#include "study/household/setting.h"

namespace kith {

// As Markdown. It tries the channel at several scales, with the models as they are.
std::string EvaluateThroughChannel(const EventLog& events, const Labels& labels, Channel channel,
                                   const Models& models, const HouseholdOptions& options);

}  // namespace kith
