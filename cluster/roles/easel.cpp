#include "roles/easel.h"

namespace frusta::roles {

Easel::Easel(int gpu_slot, int lane, const render::Settings& settings, const light::Settings& light, int threads) {
  try {
    thread_.submit([&] { painter_.emplace(context_.emplace(gpu_slot, lane), settings, light, threads); }).get();
  } catch (...) {
    close();
    throw;
  }
}

Easel::~Easel() { close(); }

void Easel::close() {
  thread_
      .submit([this] {
        painter_.reset();
        context_.reset();
      })
      .wait();
}

}  // namespace frusta::roles
