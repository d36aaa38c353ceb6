#include <CLI/CLI.hpp>

#include <algorithm>
#include <deque>
#include <iterator>

#include "cli/command.h"
#include "core/settings_file.h"

namespace frusta::cli {
namespace {

struct Declared {
  Command* command;
  CLI::App* app;
  std::vector<Option> options;
  std::vector<CLI::Option*> parsed;
  CLI::Option* config;
};

Declared declare(CLI::App& program, Command& command) {
  Declared declared{&command, program.add_subcommand(command.name(), command.summary()), command.options()};
  for (const Option& option : declared.options) {
    const bool is_flag = option.value_name.empty();
    CLI::Option* parsed = is_flag ? declared.app->add_flag(option.names, option.help)
                                  : declared.app->add_option(option.names, option.help)->type_name(option.value_name);
    declared.parsed.push_back(option.repeats ? parsed->expected(-1)->take_all() : parsed->take_last());
  }
  declared.config = declared.app->add_option("--config", "Options in a TOML file; those typed win")->type_name("FILE");
  declared.app->allow_extras();
  return declared;
}

/// Its names without their dashes: "n" and "processes", or none for a positional one.
std::vector<std::string_view> keys_of(const CLI::Option& option) {
  std::vector<std::string_view> keys(option.get_lnames().begin(), option.get_lnames().end());
  keys.insert(keys.end(), option.get_snames().begin(), option.get_snames().end());
  return keys;
}

void give(Option& option, const std::string& value, std::string_view heading) {
  try {
    option.take(value);
    option.required = false;
  } catch (const core::InputError& error) {
    throw core::InputError("{}: {}", heading, error.what());
  }
}

void refuse_extras(const Declared& declared) {
  if (declared.app->remaining().empty()) return;
  const std::string extra = declared.app->remaining().front();
  if (!extra.starts_with("--")) throw core::InputError("unexpected argument \"{}\"", extra.substr(0, extra.find('?')));
  std::vector<std::string_view> known;
  for (const CLI::Option* option : declared.parsed) {
    known.insert(known.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  throw core::InputError("unknown option {}; did you mean --{}?", extra, core::nearest_name(extra.substr(2), known));
}

/// The keys of other commands are passed over, so that one file serves them all.
void take_config(Declared& declared, const std::deque<Declared>& all) {
  if (declared.config->empty()) return;
  std::vector<std::string_view> known;
  for (const Declared& command : all) {
    for (const CLI::Option* option : command.parsed) std::ranges::copy(keys_of(*option), std::back_inserter(known));
  }
  for (const core::Setting& setting : core::read_flat_settings(declared.config->results().back(), known)) {
    for (std::size_t i = 0; i < declared.options.size(); ++i) {
      if (std::ranges::count(keys_of(*declared.parsed[i]), setting.key) == 0) continue;
      give(declared.options[i], setting.value, fmt::format("{}: {}", setting.where, setting.key));
    }
  }
}

void take_typed(Declared& declared) {
  for (std::size_t i = 0; i < declared.options.size(); ++i) {
    Option& option = declared.options[i];
    const CLI::Option& parsed = *declared.parsed[i];
    if (option.repeats) {
      for (const std::string& value : parsed.results()) give(option, value, parsed.get_name());
    } else if (!parsed.empty()) {
      const bool is_flag = option.value_name.empty();
      give(option, is_flag ? fmt::format("{}", parsed.as<bool>()) : parsed.results().back(), parsed.get_name());
    }
    if (option.required) {
      throw core::InputError("{} is required; see frusta {} --help", parsed.get_name(false, true),
                             declared.command->name());
    }
  }
}

}  // namespace

Command* parse(std::span<const std::unique_ptr<Command>> commands, std::span<const std::string> arguments, bool quiet) {
  CLI::App program("Frusta draws scenes of many models on an MPI cluster.", "frusta");
  program.set_version_flag("--version", "frusta " FRUSTA_VERSION);
  program.require_subcommand(0, 1)->allow_extras();
  program.get_formatter()->column_width(34);
  std::deque<Declared> declared;
  std::vector<std::string_view> command_names;
  for (const auto& command : commands)
    command_names.emplace_back(declared.emplace_back(declare(program, *command)).app->get_name());

  try {
    std::vector<std::string> reversed(arguments.rbegin(), arguments.rend());
    program.parse(reversed);
    if (!program.remaining().empty()) {
      const std::string word = program.remaining().front();
      throw core::InputError("unknown command \"{}\"; did you mean {}?", word, core::nearest_name(word, command_names));
    }
    const auto chosen = std::ranges::find_if(declared, [](const Declared& one) { return one.app->parsed(); });
    if (chosen == declared.end()) throw core::InputError("name a command: {}", fmt::join(command_names, ", "));
    refuse_extras(*chosen);
    take_config(*chosen, declared);
    take_typed(*chosen);
    return chosen->command;
  } catch (const CLI::Success& request) {
    if (!quiet) program.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw core::InputError("{}", error.what());
  }
}

}  // namespace frusta::cli
