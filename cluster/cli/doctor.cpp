#include "cli/command.h"
#include "cli/json.h"
#include "launch/launch.h"
#include "link/link.h"
#include "render/context.h"
#include "video/mp4_writer.h"

namespace frusta::cli {
namespace {

constexpr const char* probe_flag = "--probe-mpi";

/// Joins the other ranks, and leaves again.
int probe_mpi() {
  link::Link link(true);
  if (link.rank() == 0) launch::announce_rank_0();
  link.first_to_say(false);
  const int status = launch::launched_ranks().value_or(link.peers().size()) == std::ssize(link.peers()) ? 0 : 1;
  const int exit_status = launch::exit_status_of_rank(link.rank(), status);
  link.close(status);
  return status == 0 ? exit_status : status;
}

struct Findings {
  Json facts{{"gl_renderer", nullptr}, {"gl_version", nullptr}, {"mpi", nullptr},
             {"cuda_built", false},    {"cuda_devices", 0},     {"video_encoder", nullptr}};
  std::vector<std::string> lines;
  std::vector<std::string> warnings;
  std::vector<std::string> problems;

  /// `examine` returns what it found, or throws with the remedy.
  template <class Examine>
  void check(std::string_view part, Examine examine) {
    try {
      lines.push_back(fmt::format("{:<7} {}", part, examine()));
    } catch (const core::Error& error) {
      lines.push_back(fmt::format("{:<7} does not work", part));
      problems.emplace_back(error.what());
    }
  }
};

Findings examine() {
  Findings findings;
  findings.check("MPI", [&] {
    const std::array<std::string, 2> probe{"doctor", probe_flag};
    if ((launch::launched_rank() ? probe_mpi() : launch::launch_here(2, probe)) != 0) {
      throw core::Error("ranks start, but do not find each other: use the launcher of {}", link::mpi_version());
    }
    findings.facts["mpi"] = link::mpi_version();
    return link::mpi_version();
  });
  findings.check("OpenGL", [&] {
    render::limit_software_threads(1);
    const render::Context context(0);
    findings.facts["gl_renderer"] = context.renderer();
    findings.facts["gl_version"] = context.version();
    if (context.is_software()) {
      findings.warnings.emplace_back(
          "EGL offers no GPU, so Frusta draws in software, which is far slower. If this machine has one, install its "
          "driver's EGL library; in an NVIDIA container, add \"graphics\" to NVIDIA_DRIVER_CAPABILITIES");
    }
    return fmt::format("{}, {}", context.version(), context.renderer());
  });
  findings.check("Video", [&] {
    const std::string encoder = video::encoder_name();
    findings.facts["video_encoder"] = encoder;
    return encoder;
  });
  return findings;
}

class DoctorCommand : public Command {
 public:
  std::string name() const override { return "doctor"; }
  std::string summary() const override { return "Check OpenGL, MPI and the video encoder, and name remedies"; }

  std::vector<Option> options() override {
    return {flag("--json", "Print the findings as one JSON object", json_),
            flag(probe_flag, "Only start and end MPI, as one rank of a job", probe_)};
  }

  int run(std::span<const std::string>) override {
    if (probe_) return probe_mpi();
    Findings findings = examine();
    const int status = findings.problems.empty() ? 0 : 1;
    if (launch::launched_rank().value_or(0) != 0 && (json_ || status == 0)) return status;

    if (json_) {
      findings.facts["warnings"] = findings.warnings;
      findings.facts["problems"] = findings.problems;
      print_json(findings.facts);
      return status;
    }
    for (const std::string& line : findings.lines) fmt::print("{}\n", line);
    for (const std::string& warning : findings.warnings) fmt::print("\nWarning: {}.\n", warning);
    for (const std::string& problem : findings.problems) fmt::print("\nProblem: {}.\n", problem);
    return status;
  }

 private:
  bool json_ = false;
  bool probe_ = false;
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace frusta::cli
