deltamatch_folder(system USES values LINKS fmt::fmt Threads::Threads)
