// It is built with the engine's include paths, and must not compile.
#include "store/journal.hpp"
