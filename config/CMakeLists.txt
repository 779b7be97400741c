deltamatch_folder(config COMMAND_ONLY USES values toml CALLS api LINKS absl::time tomlplusplus::tomlplusplus)
