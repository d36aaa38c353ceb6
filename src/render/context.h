#pragma once

#include <string>

namespace frusta::render {

/// Sets how many threads Mesa's software renderer may use, unless the user has. It changes the environment, so call it
/// before any thread that reads it starts.
void limit_software_threads(int threads);

/// A headless OpenGL 4.6 or 4.5 context, current on the thread that makes it.
class Context {
 public:
  /// Takes the GPU at `slot` modulo their number, or another that opens, or else the software renderer. Throws
  /// core::Error, with the remedy, if nothing opens.
  ///
  /// Mesa's software renderer works on one picture at a time for each EGL display, and has two displays. Contexts whose
  /// `lane` is odd take the second.
  explicit Context(int slot, int lane = 0);
  Context(const Context&) = delete;
  ~Context();

  const std::string& renderer() const { return renderer_; }
  const std::string& version() const { return version_; }
  bool is_software() const { return is_software_; }

 private:
  bool open(void* display);
  void close();

  void* display_ = nullptr;
  void* context_ = nullptr;
  std::string renderer_;
  std::string version_;
  bool is_software_ = false;
};

}  // namespace frusta::render
