#pragma once

#include "feeds/block.hpp"
#include "feeds/layout.hpp"
#include "feeds/source.hpp"

/// The parts of a profile that reads a file as it was just read, with comments where something is left to
/// say.
namespace deltamatch {

std::string starter_conventions(const Source& source);
std::string starter_columns(const Layout& layout, const Profile& profile);
/// For the kinds of row that were rejected for an unknown word.
std::string starter_words(const RowKinds& kinds);

}  // namespace deltamatch
