#pragma once

#include <string>
#include <string_view>

namespace deltamatch {

/// Somewhere to write. What a failure throws passes through the writer to its caller.
class Output {
 public:
  virtual ~Output() = default;
  virtual void write(std::string_view bytes) = 0;
};

class TextOutput final : public Output {
 public:
  void write(std::string_view bytes) override { text += bytes; }
  std::string text;
};

}  // namespace deltamatch
