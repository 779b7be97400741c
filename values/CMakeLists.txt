deltamatch_folder(values LINKS absl::str_format absl::strings Boost::json simdjson::simdjson)
