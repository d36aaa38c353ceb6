#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loadgen/samples.h"
#include "loadgen/settings.h"
#include "record/step.h"

namespace frusta::loadgen {

/// Judges one step from the shares of all its generators, in the order of their clients. Its times are those of the
/// samples, in core::system_time_s(). If it falls short and one of the `earlier` steps held, its bottleneck is the
/// stage that grew most.
record::Step summarize(std::span<const Samples> shares, const Targets& targets,
                       std::span<const record::Step> earlier = {});

/// The cause, if every client was disconnected. Such a step says nothing of the capacity.
std::optional<std::string> loss_of_server(std::span<const Samples> shares);

/// The number of clients to try after `steps` in a search for the capacity, or nothing once that is known. It doubles
/// from 1 until a step falls short or has `ceiling` clients, and then bisects.
std::optional<std::uint32_t> next_client_count(std::span<const record::Step> steps, std::uint32_t ceiling);

/// Takes the steps in any order. The capacity is the largest one below the first that fell short.
record::LoadTest conclude(std::vector<record::Step> steps, const Targets& targets);

}  // namespace frusta::loadgen
