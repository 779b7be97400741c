deltamatch_folder(toml USES values LINKS fmt::fmt tomlplusplus::tomlplusplus)
