#pragma once

#include <mpi.h>

#include <deque>
#include <vector>

#include "core/bytes.h"

namespace frusta::link {

/// The messages that MPI is moving for this rank. Nothing here blocks.
class Transfers {
 public:
  struct Transfer {
    int peer;
    core::Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void start_send(int rank, core::Bytes bytes);

  /// Lets MPI work, and adds the messages that are complete, each sender's in order.
  void progress(std::vector<core::Bytes>& arrived);

  const std::deque<Transfer>& sends() const { return sends_; }
  const std::deque<Transfer>& receives() const { return receives_; }

 private:
  void start_receives();

  std::deque<Transfer> sends_;
  std::deque<Transfer> receives_;
};

}  // namespace frusta::link
