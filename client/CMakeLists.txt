deltamatch_folder(client COMMAND_ONLY USES values system tables config net CALLS api LINKS Boost::json fmt::fmt simdjson::simdjson)
