deltamatch_folder(replay USES values system CALLS api LINKS fmt::fmt)
