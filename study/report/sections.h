// The sections of `kith report`, in their order. Each holds aggregates only, and names no profile.
#pragma once

#include "stream/engine/engine.h"
#include "study/cascade/cascade.h"
#include "study/report/distribution.h"
#include "study/report/groups.h"
#include "study/report/page.h"

namespace kith {

// What the sections are about.
struct Network {
  // The engine must keep every circle and judge patterns. Unless it also judges households, those
  // are as declared.
  explicit Network(const Engine& engine);

  const State& state() const { return engine.state(); }
  const FriendLists& lists() const { return state().graph().lists(); }

  const Engine& engine;
  std::vector<ProfileId> everyone;  // bytewise by id
  Population population;
  std::vector<Column> columns;
  Groups households;
  FriendLists accounts;  // numbered as the households are
  Distribution degrees;
};

void ReportSizes(const Network& network, Report& report);
void ReportHomophily(const Network& network, Report& report);
void ReportSpectrum(const Network& network, const absl::StatusOr<std::vector<Eigenpair>>& spectrum,
                    std::size_t count, Report& report);
void ReportNeighbourhoods(const Network& network, Report& report);
// `activity` names a numeric attribute. Without one, interactions tell who is active.
void ReportChannel(const Network& network, const std::string& activity, Report& report);
void ReportCascades(const Network& network, const Reshares& reshares, Report& report);

}  // namespace kith
