#include "values/json_string.hpp"

#include <boost/json/serialize.hpp>

#include "values/text.hpp"

namespace deltamatch {

std::string json_string(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(legible(text)));
}

}  // namespace deltamatch
