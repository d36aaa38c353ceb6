#pragma once

#include <limits>
#include <string_view>
#include <vector>

namespace frusta::loadgen {

/// The link that each client has to itself.
struct Network {
  struct Change {
    /// Since the start of the measured window.
    double at_s = 0;
    double mbit_per_s = 0;

    bool operator==(const Change&) const = default;
  };

  /// Added to the round trip, half of it each way.
  double delay_ms = 0;
  /// From the server to the client.
  double mbit_per_s = std::numeric_limits<double>::infinity();
  /// By rising time.
  std::vector<Change> changes;

  bool operator==(const Network&) const = default;
};

/// The value of `--network`: DELAY_MS,MBIT and any number of @SECONDS:MBIT, such as "20,50@3:5". Throws InputError.
Network parse_network(std::string_view text);

/// When the last of `bytes` has crossed the link, if the first enters it at `start_s`. The delay is not included.
double end_of_transfer_s(const Network& network, double start_s, double bytes);

}  // namespace frusta::loadgen
